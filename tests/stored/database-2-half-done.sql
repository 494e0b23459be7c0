PRAGMA application_id = 1131566409;
PRAGMA user_version = 2;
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
INSERT INTO "answers" VALUES(1,'simulated-done','main','t2','broken',NULL,NULL,0.03,1.79858159311546921725e+09);
INSERT INTO "answers" VALUES(2,'simulated-done','main','t1','answered','over-85',NULL,0.01,1.79858159312368082998e+09);
INSERT INTO "answers" VALUES(3,'simulated-done','main','t6','answered','over-85',NULL,0.01,1.79858159312989258765e+09);
INSERT INTO "answers" VALUES(4,'simulated-done','main','t3','answered','over-85',NULL,0.01,1.79858159313968133923e+09);
INSERT INTO "answers" VALUES(5,'simulated-done','main','t5','answered','upto-60',NULL,0.01,1.798581593148165226e+09);
INSERT INTO "answers" VALUES(6,'simulated-done','main','t8','answered','over-85',NULL,0.02,1.79858159316552901263e+09);
INSERT INTO "answers" VALUES(7,'simulated-done','main','t7','answered','upto-60',NULL,0.01,1.79858159317778706553e+09);
INSERT INTO "answers" VALUES(8,'simulated-done','main','t4','answered','over-85',NULL,0.01,1.79858159318741869922e+09);
INSERT INTO "answers" VALUES(9,'simulated-midway','main','t8','answered','over-85',NULL,0.1,1.79858159341418671612e+09);
INSERT INTO "answers" VALUES(10,'simulated-midway','main','t1','answered','over-85',NULL,0.01,1.7985815934242517948e+09);
INSERT INTO "answers" VALUES(11,'simulated-midway','main','t6','answered','over-85',NULL,0.01,1.79858159343774175642e+09);
INSERT INTO "answers" VALUES(12,'simulated-midway','main','t5','answered','upto-60',NULL,0.01,1.79858159344653153414e+09);
INSERT INTO "answers" VALUES(13,'simulated-colleague','main','t3','answered','over-85',NULL,0.07,1.79858159345997118943e+09);
INSERT INTO "answers" VALUES(14,'simulated-colleague','main','t5','answered','upto-60',NULL,0.02,1.79858159348089313503e+09);
INSERT INTO "answers" VALUES(15,'simulated-colleague','main','t6','answered','over-85',NULL,0.01,1.79858159349212670327e+09);
INSERT INTO "answers" VALUES(16,'simulated-colleague','main','t2','broken',NULL,NULL,0.01,1.79858159350328135491e+09);
CREATE TABLE arms (name TEXT PRIMARY KEY, design TEXT NOT NULL);
INSERT INTO "arms" VALUES('main','{"format": 1, "fingerprint": "d7c9dd2e4d32", "kind": "choices", "family": "threshold", "labels": ["carpet", "granite"], "prior": [0.8, 0.2], "question": "What is the chance that this is carpet rather than granite?", "choices": [{"id": "over-85", "text": "more than 85% carpet", "label": "carpet", "rank": 0}, {"id": "over-60-upto-85", "text": "more than 60%, up to 85% carpet", "label": "granite", "rank": 1}, {"id": "upto-60", "text": "no more than 60% carpet", "label": "granite", "rank": 2}], "rule": "table", "bonus_cents": [[5, 0], [2, 17], [0, 20]], "max_bonus": 20, "thresholds": [0.6, 0.85], "noise": 0.7, "samples": {"1": 0.2, "2": 0.2, "3": 0.2, "4": 0.2, "5": 0.2}, "workers": 9, "costs": [[0.0, 1.0], [2.0, 0.0]], "accuracy": 0.943706045027027, "accuracy_stderr": 0.0, "plain_accuracy": 0.8176492389837879}');
CREATE TABLE contents (task TEXT PRIMARY KEY, content TEXT NOT NULL);
INSERT INTO "contents" VALUES('t1','db95622b6a5bfd80 db95622b6a5bfd80');
INSERT INTO "contents" VALUES('t6','610219905247a7f8 610219905247a7f8');
INSERT INTO "contents" VALUES('t3','b480ca12457a2330 b480ca12457a2330');
INSERT INTO "contents" VALUES('t5','eb68966551b36089 eb68966551b36089');
INSERT INTO "contents" VALUES('t8','8984ed7e0097832e 8984ed7e0097832e');
INSERT INTO "contents" VALUES('t7','43cbbcf8cb35a382 43cbbcf8cb35a382');
INSERT INTO "contents" VALUES('t4','df0e3439c954c16d df0e3439c954c16d');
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
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('secret','"c0d1cbf77e168710c5ebfccbb9eb10b3f20adcb927fe29e99912dd76dbc41536"');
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
        state TEXT NOT NULL CHECK (state IN ('held', 'lapsed', 'done')), browser TEXT NOT NULL DEFAULT '',
        PRIMARY KEY (worker, place)) WITHOUT ROWID;
INSERT INTO "slots" VALUES('simulated-checked',1,1,'945535fca17f56744166ec08b0a05fd4','t3',1,'held','');
INSERT INTO "slots" VALUES('simulated-checked',2,1,'2eae4c167bc3ffb7bc0993fb0d83908c','t8',0,'held','');
INSERT INTO "slots" VALUES('simulated-checked',3,1,'0b16d24edfe16cb253b8cc5178fa870a','t7',0,'held','');
INSERT INTO "slots" VALUES('simulated-checked',4,1,'1bd2f7a2f96be558746c52f6a13b3544','t5',1,'held','');
INSERT INTO "slots" VALUES('simulated-checked',5,1,'58655afe81df99a163cc70652dfabce9','t1',1,'held','');
INSERT INTO "slots" VALUES('simulated-checked',6,1,'9682b5d5716dec9d7a22946a92780fd0','t4',1,'held','');
INSERT INTO "slots" VALUES('simulated-checked',7,1,'dd5ad4f67a21ba2d331fee03a4516bcd','t2',1,'held','');
INSERT INTO "slots" VALUES('simulated-checked',8,1,'ee1ce5a5b06839eb9cded8789da98fc3','t6',0,'held','');
INSERT INTO "slots" VALUES('simulated-colleague',1,1,'64bc56ee6b385ff380949d8b9ed7464a','t3',1,'done','fee6926cbcc27f68ac9b5d24791cbd9c');
INSERT INTO "slots" VALUES('simulated-colleague',2,1,'fad4133d3f54a524d92de99d3dc6c1fa','t5',1,'done','fee6926cbcc27f68ac9b5d24791cbd9c');
INSERT INTO "slots" VALUES('simulated-colleague',3,1,'da814ab863389d427ee17c8538c617e9','t6',0,'done','fee6926cbcc27f68ac9b5d24791cbd9c');
INSERT INTO "slots" VALUES('simulated-colleague',4,1,'2381e76381b5bb826383dc6ffa8414c1','t2',1,'done','fee6926cbcc27f68ac9b5d24791cbd9c');
INSERT INTO "slots" VALUES('simulated-colleague',5,1,'6a15120bd8e4641251fb72b37900b6fb','t1',1,'held','');
INSERT INTO "slots" VALUES('simulated-colleague',6,1,'c14258a60b970bf5f747a6d666db4b14','t4',1,'held','');
INSERT INTO "slots" VALUES('simulated-colleague',7,1,'992229381f128f780935cc2fe44a40d1','t7',0,'held','');
INSERT INTO "slots" VALUES('simulated-colleague',8,1,'33bfe1d8dd7b5680e9468767712ba93a','t8',0,'held','');
INSERT INTO "slots" VALUES('simulated-done',1,1,'07b5ae3ab24dfd5b474ea6fcc8d24965','t2',1,'done','9635639d36f41dd634d2a13bef0681de');
INSERT INTO "slots" VALUES('simulated-done',2,1,'34d221b74edcc8e6f1e152baf92c96f2','t1',1,'done','9635639d36f41dd634d2a13bef0681de');
INSERT INTO "slots" VALUES('simulated-done',3,1,'02f5d4b217db75bde29ff268b9b4f3ac','t6',0,'done','9635639d36f41dd634d2a13bef0681de');
INSERT INTO "slots" VALUES('simulated-done',4,1,'bacef1753cc5cc8d80aafd99d8425f82','t3',1,'done','9635639d36f41dd634d2a13bef0681de');
INSERT INTO "slots" VALUES('simulated-done',5,1,'eec7678cf47c4521aee1d539d4a5e50f','t5',1,'done','9635639d36f41dd634d2a13bef0681de');
INSERT INTO "slots" VALUES('simulated-done',6,1,'fdc7581b89ef435e701a6bc63d11b0f2','t8',0,'done','9635639d36f41dd634d2a13bef0681de');
INSERT INTO "slots" VALUES('simulated-done',7,1,'82175f8653de3bf2c763bf0a7e0fc909','t7',0,'done','9635639d36f41dd634d2a13bef0681de');
INSERT INTO "slots" VALUES('simulated-done',8,1,'004875c676f6a84a26f4ce94e7066370','t4',1,'done','9635639d36f41dd634d2a13bef0681de');
INSERT INTO "slots" VALUES('simulated-midway',1,1,'36bb3b14a07ada7af47999f1c31f530b','t8',0,'done','32aadf2653b929b186530d4c0a30526a');
INSERT INTO "slots" VALUES('simulated-midway',2,1,'f7d7d79ca75b32982c3820eda01a9fdb','t1',1,'done','32aadf2653b929b186530d4c0a30526a');
INSERT INTO "slots" VALUES('simulated-midway',3,1,'c778bdc02310b661966bcf6b13bc4cb8','t6',0,'done','32aadf2653b929b186530d4c0a30526a');
INSERT INTO "slots" VALUES('simulated-midway',4,1,'a6aff6ed7efd55ffc42003c5e09e95ba','t5',1,'done','32aadf2653b929b186530d4c0a30526a');
INSERT INTO "slots" VALUES('simulated-midway',5,1,'f2853bdf978de36ebb8a957120d9d367','t3',1,'held','');
INSERT INTO "slots" VALUES('simulated-midway',6,1,'fe9bc3cc4f922afe9c8a1f620dffb830','t2',1,'held','');
INSERT INTO "slots" VALUES('simulated-midway',7,1,'439737c95cbd799a9a276aee8a71d222','t4',1,'held','');
INSERT INTO "slots" VALUES('simulated-midway',8,1,'60c58f5846ad5677f677f0f24670ee9a','t7',0,'held','');
INSERT INTO "slots" VALUES('simulated-reading',1,1,'d6aa6510283667ebdc148f1e29f2cd5d','t1',1,'held','');
INSERT INTO "slots" VALUES('simulated-reading',2,1,'24e3fb788f282177d8c063b3512f7742','t8',0,'held','');
INSERT INTO "slots" VALUES('simulated-reading',3,1,'47314ed7f1bd0cb81d2c95976736cf23','t5',1,'held','');
INSERT INTO "slots" VALUES('simulated-reading',4,1,'d1428d7ddcf87cbe8754cc2d135f8ef7','t6',0,'held','');
INSERT INTO "slots" VALUES('simulated-reading',5,1,'bc157b7aea61d50fda3d5cf7c495c9e9','t7',0,'held','');
INSERT INTO "slots" VALUES('simulated-reading',6,1,'946e59f00924945667d79bddbc9b04bf','t4',1,'held','');
INSERT INTO "slots" VALUES('simulated-reading',7,1,'4607b876ba49194e7c1ea16a9a5be5ef','t2',1,'held','');
INSERT INTO "slots" VALUES('simulated-reading',8,1,'a5214bffcd4249ab63f13079130cf66c','t3',1,'held','');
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
INSERT INTO "workers" VALUES('simulated-done','main','prolific','s-done','finished',2,0,1,1.79858159292794394495e+09,1.7985815931872925758e+09,'en','');
INSERT INTO "workers" VALUES('simulated-midway','main','prolific','s-midway','items',2,0,1,1.79858159322288894653e+09,1.79858159344643902775e+09,'en','');
INSERT INTO "workers" VALUES('simulated-colleague','main','colleague','simulated-colleague#0a24f2f7','items',2,0,1,1.7985815933389978409e+09,1.79858159350322723392e+09,'en','');
INSERT INTO "workers" VALUES('simulated-reading','main','prolific','s-reading','instructions',0,0,1,1.79858159351322674751e+09,1.79858159351325201983e+09,'en','');
INSERT INTO "workers" VALUES('simulated-checked','main','prolific','s-checked','check',2,0,1,1.79858159353509688372e+09,1.79858159359635925295e+09,'en','');
INSERT INTO "workers" VALUES('simulated-screened','main','prolific','s-screened','screened',2,2,1,1.79858159361114335059e+09,1.79858159368249750139e+09,'en','');
CREATE INDEX workers_by_arm ON workers (arm, stage);
CREATE INDEX answers_by_task ON answers (task, arm);
CREATE INDEX held_slots ON slots (task) WHERE state = 'held';
COMMIT;
