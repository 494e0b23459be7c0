PRAGMA application_id = 1131566409;
PRAGMA user_version = 1;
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
        at REAL NOT NULL,
        UNIQUE (worker, task));
INSERT INTO "answers" VALUES(1,'simulated-0','main','t1','answered','over-85',NULL,2.0,1.798211663836565733e+09);
INSERT INTO "answers" VALUES(2,'simulated-0','main','t2','answered','over-85',NULL,2.0,1.79821166383764624594e+09);
INSERT INTO "answers" VALUES(3,'simulated-0','main','t3','answered','over-85',NULL,2.0,1.79821166383834195141e+09);
INSERT INTO "answers" VALUES(4,'simulated-0','main','t4','answered','over-85',NULL,2.0,1.7982116638390312195e+09);
INSERT INTO "answers" VALUES(5,'simulated-0','main','t5','answered','over-60-upto-85',NULL,2.0,1.79821166383989071847e+09);
INSERT INTO "answers" VALUES(6,'simulated-0','main','t6','answered','over-60-upto-85',NULL,2.0,1.79821166384052538874e+09);
INSERT INTO "answers" VALUES(7,'simulated-0','main','t7','answered','over-60-upto-85',NULL,2.0,1.79821166384115076067e+09);
INSERT INTO "answers" VALUES(8,'simulated-0','main','t8','answered','over-60-upto-85',NULL,2.0,1.79821166384186935426e+09);
INSERT INTO "answers" VALUES(9,'simulated-1','main','t1','answered','over-60-upto-85',NULL,2.0,1.79821166384257149694e+09);
INSERT INTO "answers" VALUES(10,'simulated-1','main','t2','answered','upto-60',NULL,2.0,1.79821166384311771396e+09);
INSERT INTO "answers" VALUES(11,'simulated-1','main','t3','answered','over-85',NULL,2.0,1.7982116638436434269e+09);
INSERT INTO "answers" VALUES(12,'simulated-1','main','t4','answered','over-60-upto-85',NULL,2.0,1.7982116638441205024e+09);
INSERT INTO "answers" VALUES(13,'simulated-1','main','t5','answered','over-85',NULL,2.0,1.79821166384467530253e+09);
INSERT INTO "answers" VALUES(14,'simulated-1','main','t6','answered','over-60-upto-85',NULL,2.0,1.79821166384514665608e+09);
INSERT INTO "answers" VALUES(15,'simulated-1','main','t7','answered','upto-60',NULL,2.0,1.79821166384566974646e+09);
INSERT INTO "answers" VALUES(16,'simulated-1','main','t8','answered','over-85',NULL,2.0,1.79821166384613966935e+09);
INSERT INTO "answers" VALUES(17,'simulated-2','main','t1','answered','upto-60',NULL,2.0,1.79821166384666919707e+09);
INSERT INTO "answers" VALUES(18,'simulated-2','main','t2','answered','over-60-upto-85',NULL,2.0,1.79821166384741067882e+09);
INSERT INTO "answers" VALUES(19,'simulated-2','main','t3','answered','over-85',NULL,2.0,1.79821166384787821772e+09);
INSERT INTO "answers" VALUES(20,'simulated-2','main','t4','answered','upto-60',NULL,2.0,1.79821166384839296339e+09);
INSERT INTO "answers" VALUES(21,'simulated-2','main','t5','answered','upto-60',NULL,2.0,1.79821166384888958935e+09);
INSERT INTO "answers" VALUES(22,'simulated-2','main','t6','answered','over-60-upto-85',NULL,2.0,1.79821166384958672527e+09);
INSERT INTO "answers" VALUES(23,'simulated-2','main','t7','answered','over-85',NULL,2.0,1.79821166385008072855e+09);
INSERT INTO "answers" VALUES(24,'simulated-2','main','t8','answered','upto-60',NULL,2.0,1.79821166385059475899e+09);
CREATE TABLE arms (name TEXT PRIMARY KEY, design TEXT NOT NULL);
INSERT INTO "arms" VALUES('main','{"format": 1, "fingerprint": "d7c9dd2e4d32", "kind": "choices", "family": "threshold", "labels": ["carpet", "granite"], "prior": [0.8, 0.2], "question": "What is the chance that this is carpet rather than granite?", "choices": [{"id": "over-85", "text": "more than 85% carpet", "label": "carpet", "rank": 0}, {"id": "over-60-upto-85", "text": "more than 60%, up to 85% carpet", "label": "granite", "rank": 1}, {"id": "upto-60", "text": "no more than 60% carpet", "label": "granite", "rank": 2}], "rule": "table", "bonus_cents": [[5, 0], [2, 17], [0, 20]], "max_bonus": 20, "thresholds": [0.6, 0.85], "noise": 0.7, "samples": {"1": 0.2, "2": 0.2, "3": 0.2, "4": 0.2, "5": 0.2}, "workers": 9, "costs": [[0.0, 1.0], [2.0, 0.0]], "accuracy": 0.9437060450270273, "accuracy_stderr": 0.0, "plain_accuracy": 0.8176492389837886}');
CREATE TABLE contents (task TEXT PRIMARY KEY, content TEXT NOT NULL);
INSERT INTO "contents" VALUES('t1','db95622b6a5bfd80 db95622b6a5bfd80');
INSERT INTO "contents" VALUES('t2','d3dab54e5faca061 d3dab54e5faca061');
INSERT INTO "contents" VALUES('t3','b480ca12457a2330 b480ca12457a2330');
INSERT INTO "contents" VALUES('t4','df0e3439c954c16d df0e3439c954c16d');
INSERT INTO "contents" VALUES('t5','eb68966551b36089 eb68966551b36089');
INSERT INTO "contents" VALUES('t6','610219905247a7f8 610219905247a7f8');
INSERT INTO "contents" VALUES('t7','43cbbcf8cb35a382 43cbbcf8cb35a382');
INSERT INTO "contents" VALUES('t8','8984ed7e0097832e 8984ed7e0097832e');
CREATE TABLE known (
        task TEXT NOT NULL,
        role TEXT NOT NULL CHECK (role IN ('gold', 'practice', 'correction')),
        label TEXT NOT NULL,
        PRIMARY KEY (role, task));
INSERT INTO "known" VALUES('t1','gold','carpet');
INSERT INTO "known" VALUES('t2','gold','carpet');
INSERT INTO "known" VALUES('t3','gold','carpet');
INSERT INTO "known" VALUES('t4','gold','carpet');
INSERT INTO "known" VALUES('t5','gold','granite');
INSERT INTO "known" VALUES('t8','correction','granite');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('secret','"not-a-secret"');
INSERT INTO "settings" VALUES('title','"Label some items"');
INSERT INTO "settings" VALUES('currency','"GBP"');
INSERT INTO "settings" VALUES('base_pay','40');
INSERT INTO "settings" VALUES('scored_gold','3');
INSERT INTO "settings" VALUES('seed','7');
CREATE TABLE slots (
        worker TEXT NOT NULL REFERENCES workers,
        place INTEGER NOT NULL,
        sitting INTEGER NOT NULL,
        ticket TEXT NOT NULL UNIQUE,
        task TEXT NOT NULL,
        gold INTEGER NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('held', 'lapsed', 'done')),
        PRIMARY KEY (worker, place)) WITHOUT ROWID;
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
        seen REAL NOT NULL);
INSERT INTO "workers" VALUES('simulated-0','main','notebook','','annotating',0,0,1,1.7982116638364765644e+09,1.79821166383647751806e+09);
INSERT INTO "workers" VALUES('simulated-1','main','notebook','','annotating',0,0,1,1.79821166384253573419e+09,1.79821166384253621102e+09);
INSERT INTO "workers" VALUES('simulated-2','main','notebook','','annotating',0,0,1,1.79821166384663891791e+09,1.79821166384663915635e+09);
CREATE INDEX workers_by_arm ON workers (arm, stage);
CREATE INDEX answers_by_task ON answers (task, arm);
CREATE INDEX held_slots ON slots (task) WHERE state = 'held';
COMMIT;
