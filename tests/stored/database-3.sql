PRAGMA application_id = 1131566409;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE answers (
        id INTEGER PRIMARY KEY,
        worker TEXT NOT NULL REFERENCES workers,
        arm TEXT NOT NULL,
        task TEXT NOT NULL,
        status TEXT NOT NULL CHECK (status IN ('answered', 'skipped', 'broken', 'late')),
        label TEXT,
        percents TEXT,
        seconds REAL,
        at REAL NOT NULL, by_question TEXT, swapped INTEGER NOT NULL DEFAULT 0,
        UNIQUE (worker, task));
INSERT INTO "answers" VALUES(1,'simulated-1','main','p1','answered',NULL,NULL,0.11,1.79858248384435749061e+09,'{"better": ["A", null], "snow": ["no", null]}',1);
INSERT INTO "answers" VALUES(2,'simulated-1','main','p4','answered',NULL,NULL,0.06,1.79858248390271759035e+09,'{"better": ["A", null], "snow": ["no", null]}',1);
INSERT INTO "answers" VALUES(3,'simulated-2','main','p2','answered',NULL,NULL,0.04,1.79858248410658812526e+09,'{"better": ["B", null], "snow": ["no", null]}',0);
INSERT INTO "answers" VALUES(4,'simulated-2','main','p4','answered',NULL,NULL,0.04,1.79858248414928531639e+09,'{"better": ["A", null], "snow": ["no", null]}',1);
INSERT INTO "answers" VALUES(7,'simulated-4','main','p4','answered',NULL,NULL,0.05,1.79858248469835638998e+09,'{"better": ["A", null], "snow": ["no", null]}',1);
CREATE TABLE arms (name TEXT PRIMARY KEY, design TEXT NOT NULL);
INSERT INTO "arms" VALUES('main','null');
CREATE TABLE blocks (worker TEXT PRIMARY KEY COLLATE NOCASE, by_hand INTEGER NOT NULL);
INSERT INTO "blocks" VALUES('simulated-9',0);
INSERT INTO "blocks" VALUES('simulated-2',1);
CREATE TABLE contents (task TEXT PRIMARY KEY, content TEXT NOT NULL, systems TEXT NOT NULL DEFAULT '{}');
INSERT INTO "contents" VALUES('p1','b8c68ab78d750061 b8c68ab78d750061','{"model_a": "alpha", "model_b": "beta"}');
INSERT INTO "contents" VALUES('p4','52c2cfc4532071ff 52c2cfc4532071ff','{"model_a": "beta", "model_b": "alpha"}');
INSERT INTO "contents" VALUES('p2','046ddcc2d5c1421b 046ddcc2d5c1421b','{"model_a": "alpha", "model_b": "beta"}');
CREATE TABLE "known" (
            task TEXT NOT NULL,
            role TEXT NOT NULL CHECK (role IN ('gold', 'practice', 'correction')),
            label TEXT NOT NULL,
            question TEXT NOT NULL DEFAULT '',
            PRIMARY KEY (role, task, question));
INSERT INTO "known" VALUES('p1','gold','A','better');
INSERT INTO "known" VALUES('p2','gold','B','better');
INSERT INTO "known" VALUES('p3','gold','tie','better');
INSERT INTO "known" VALUES('p1','gold','no','snow');
INSERT INTO "known" VALUES('p2','gold','no','snow');
INSERT INTO "known" VALUES('p3','gold','yes','snow');
CREATE TABLE listed (digest TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "listed" VALUES('0011cb989ee1eeefb77e311adfc069b0a6dbec78b54795401559a2287ffefa1d');
INSERT INTO "listed" VALUES('2c77d0a5a8be8e4cff0733cf15b01426dbd0ba607dcb4f0146c4c44396aebd1e');
INSERT INTO "listed" VALUES('d58d6eb13451f84080e1b5c6b5611c6e4cfa517baeb7a327eddc275de75881c4');
INSERT INTO "listed" VALUES('d82d8f0659e2f04dd78826182a6fefb30f506d00c84fe6fca48022bc55a98bd1');
CREATE TABLE promised (
            worker TEXT NOT NULL, task TEXT NOT NULL, checked TEXT NOT NULL, UNIQUE (worker, task));
CREATE TABLE promises (worker TEXT PRIMARY KEY REFERENCES workers, terms TEXT NOT NULL);
CREATE TABLE questions (name TEXT PRIMARY KEY, design TEXT NOT NULL);
INSERT INTO "questions" VALUES('better','{"format": 3, "fingerprint": "d5e54bab1b85", "kind": "choices", "family": "plain", "labels": ["A", "tie", "B"], "prior": [0.4, 0.2, 0.4], "pair": ["A", "B"], "question": "Which is better?", "choices": [{"id": "A", "text": "A", "label": "A", "rank": 0}, {"id": "tie", "text": "tie", "label": "tie", "rank": 0}, {"id": "B", "text": "B", "label": "B", "rank": 0}], "rule": "table", "bonus_cents": [[20, 0, 0], [0, 20, 0], [0, 0, 20]], "max_bonus": 20, "currency": "GBP", "noise": 0.4787, "samples": {"1": 0.2, "2": 0.2, "3": 0.2, "4": 0.2, "5": 0.2}, "hard_items": 0.09, "workers": 5, "accuracy": 0.8574739190352018, "accuracy_stderr": 0.0, "plain_accuracy": 0.8574739190352018, "notes": ["The plain question is as good here as any other found with 3 choices.", "The workers'' accuracy is a default guess. Give `worker_accuracy`, or fit it from a pilot."]}');
INSERT INTO "questions" VALUES('snow','{"format": 3, "fingerprint": "d8d37773091e", "kind": "choices", "family": "threshold", "labels": ["yes", "no"], "prior": [0.03, 0.97], "tag": "snow", "question": "Does \u201csnow\u201d apply?", "choices": [{"id": "yes", "text": "yes: the chance is more than 10%", "label": "yes", "rank": 0}, {"id": "no", "text": "no: the chance is no more than 10%", "label": "no", "rank": 1}], "rule": "table", "bonus_cents": [[18, 0], [0, 2]], "max_bonus": 20, "thresholds": [0.1], "noise": 0.6289, "samples": {"1": 0.2, "2": 0.2, "3": 0.2, "4": 0.2, "5": 0.2}, "hard_items": 0.09, "workers": 9, "accuracy": 0.9709414105783062, "accuracy_stderr": 0.0, "plain_accuracy": 0.9701468202317781, "notes": ["The workers'' accuracy is a default guess. Give `worker_accuracy`, or fit it from a pilot."]}');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('secret','"9340a5ff5eea70b79d196d5f6f8c55f94a3a4e94a5aa461d8bc76e61e5c8a64b"');
INSERT INTO "settings" VALUES('title','"Label some items"');
INSERT INTO "settings" VALUES('items_per_worker','4');
INSERT INTO "settings" VALUES('currency','"GBP"');
INSERT INTO "settings" VALUES('base_pay','48');
INSERT INTO "settings" VALUES('scored_gold','null');
INSERT INTO "settings" VALUES('seed','0');
INSERT INTO "settings" VALUES('pair','[["A", "B"], ["answer_a", "answer_b"]]');
INSERT INTO "settings" VALUES('items_total','1');
INSERT INTO "settings" VALUES('after','[]');
INSERT INTO "settings" VALUES('admission','[1798582483.0143003, ""]');
INSERT INTO "settings" VALUES('erased','{"answers": 2, "completed": 1, "bonus": 0}');
INSERT INTO "settings" VALUES('status','{"closed": "", "why": "Open: the work needs 7 more sittings.", "places_wanted": 7, "at_work": 1, "completed": 3, "answers": 5, "items_done": 0, "items_total": 1, "codes": {"completed": "7D1B114D", "not_loaded": "B871F898", "stopped": "83499F43", "declined": "41DE0601", "screened": "1FA7B256", "full": "4A20F561", "refused": "38D69921"}, "url": "https://study.example.org/", "title": "Label some items", "language": "en", "sitting_seconds": 191.29999999999998, "items_per_worker": 4, "sittings_per_worker": 2, "base_pay": 48, "top_bonus": 20, "currency": "GBP"}');
CREATE TABLE sittings (
            worker TEXT NOT NULL REFERENCES workers,
            number INTEGER NOT NULL,
            assignment TEXT NOT NULL,
            terms TEXT NOT NULL,
            spare INTEGER NOT NULL,
            ending TEXT NOT NULL,
            holding INTEGER NOT NULL,
            began REAL NOT NULL,
            active REAL NOT NULL,
            PRIMARY KEY (worker, number)) WITHOUT ROWID;
INSERT INTO "sittings" VALUES('simulated-1',1,'s-simulated-1','GBP:1',0,'completed',0,1798582483.20701,1.79858248390246987344e+09);
INSERT INTO "sittings" VALUES('simulated-2',1,'s-simulated-2','GBP:1',0,'completed',0,1.79858248395382332805e+09,1.79858248414434528355e+09);
INSERT INTO "sittings" VALUES('simulated-4',1,'s-simulated-4','GBP:1',0,'',1,1.7985824845059165955e+09,1.79858248469818258283e+09);
CREATE TABLE slots (
        worker TEXT NOT NULL REFERENCES workers,
        place INTEGER NOT NULL,
        sitting INTEGER NOT NULL,
        ticket TEXT NOT NULL UNIQUE,
        task TEXT NOT NULL,
        gold INTEGER NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('held', 'lapsed', 'done')), browser TEXT NOT NULL DEFAULT '', checked TEXT NOT NULL DEFAULT '[]',
        PRIMARY KEY (worker, place)) WITHOUT ROWID;
INSERT INTO "slots" VALUES('simulated-1',1,1,'cb09f885dfd0813b2b0ae53fe4959014','p1',1,'done','e79348bb965e7aeb771539cfdcbdfbd1','["better"]');
INSERT INTO "slots" VALUES('simulated-1',2,1,'7336fb908d65939dbcbd2cfe66285e16','p4',0,'done','e79348bb965e7aeb771539cfdcbdfbd1','[]');
INSERT INTO "slots" VALUES('simulated-2',1,1,'0473bfe8ae10ae5c2e9f3260e7d9038e','p2',1,'done','f6a023b1a318dd92dfd707d9306cbf66','["snow"]');
INSERT INTO "slots" VALUES('simulated-2',2,1,'e4e4e125b14a01adbbc7d9618f83dedd','p4',0,'done','f6a023b1a318dd92dfd707d9306cbf66','[]');
INSERT INTO "slots" VALUES('simulated-4',1,1,'d1928847bfa4fd8c1ff8d964ffdbc35f','p4',0,'done','e8a8d4d2183ee01f0c09d39bce67cec6','[]');
INSERT INTO "slots" VALUES('simulated-4',2,1,'eeee97d1782e03e08e13b599acee1761','p1',1,'held','','["snow"]');
CREATE TABLE stale (arm TEXT NOT NULL, task TEXT NOT NULL, PRIMARY KEY (arm, task)) WITHOUT ROWID;
CREATE TABLE workers (
        name TEXT PRIMARY KEY,
        arm TEXT NOT NULL REFERENCES arms,
        source TEXT NOT NULL,
        assignment TEXT NOT NULL DEFAULT '',
        stage TEXT NOT NULL,
        practised INTEGER NOT NULL DEFAULT 0,
        failed_checks INTEGER NOT NULL DEFAULT 0,
        sitting INTEGER NOT NULL DEFAULT 1,
        joined REAL NOT NULL,
        seen REAL NOT NULL, language TEXT NOT NULL DEFAULT 'en', cut_short TEXT NOT NULL DEFAULT '');
INSERT INTO "workers" VALUES('simulated-1','main','prolific','s-simulated-1','finished',2,0,1,1.79858248320676922804e+09,1.79858248389206075673e+09,'en','');
INSERT INTO "workers" VALUES('simulated-2','main','prolific','s-simulated-2','finished',2,0,1,1.79858248395373535154e+09,1.79858248414394021035e+09,'en','');
INSERT INTO "workers" VALUES('simulated-4','main','prolific','s-simulated-4','items',2,0,1,1.79858248450581407551e+09,1.79858248469786071777e+09,'en','');
CREATE INDEX workers_by_arm ON workers (arm, stage);
CREATE INDEX answers_by_task ON answers (task, arm);
CREATE INDEX held_slots ON slots (task) WHERE state = 'held';
CREATE INDEX slots_by_task ON slots (worker, task);
CREATE INDEX holding_sittings ON sittings (active) WHERE holding;
COMMIT;
