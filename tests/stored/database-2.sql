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
INSERT INTO "answers" VALUES(1,'anna','main','t4','answered','over-85',NULL,0.05,1.79828035644100165365e+09);
INSERT INTO "answers" VALUES(2,'anna','main','t1','answered','over-85',NULL,0.02,1.79828035645736455916e+09);
INSERT INTO "answers" VALUES(3,'anna','main','t5','answered','over-85',NULL,0.02,1.7982803564753577709e+09);
INSERT INTO "answers" VALUES(4,'anna','main','t8','answered','over-85',NULL,0.02,1.79828035649109315872e+09);
INSERT INTO "answers" VALUES(5,'anna','main','t3','answered','over-85',NULL,0.01,1.79828035650133013717e+09);
INSERT INTO "answers" VALUES(6,'anna','main','t6','answered','over-85',NULL,0.01,1.79828035651097464559e+09);
INSERT INTO "answers" VALUES(7,'anna','main','t7','answered','over-85',NULL,0.01,1.79828035651675248148e+09);
INSERT INTO "answers" VALUES(8,'anna','main','t2','answered','over-85',NULL,0.01,1.79828035652562928203e+09);
INSERT INTO "answers" VALUES(9,'bob','main','t8','answered','over-85',NULL,0.02,1.79828035669872164726e+09);
INSERT INTO "answers" VALUES(10,'bob','main','t5','answered','over-85',NULL,0.01,1.79828035670380187039e+09);
INSERT INTO "answers" VALUES(11,'bob','main','t4','answered','over-85',NULL,0.01,1.79828035671287870403e+09);
INSERT INTO "answers" VALUES(12,'bob','main','t7','answered','over-85',NULL,0.01,1.79828035672119021419e+09);
INSERT INTO "answers" VALUES(13,'bob','main','t2','answered','over-85',NULL,0.01,1.79828035672932219505e+09);
INSERT INTO "answers" VALUES(14,'bob','main','t1','answered','over-85',NULL,0.01,1.79828035673606872555e+09);
INSERT INTO "answers" VALUES(15,'bob','main','t6','answered','over-85',NULL,0.01,1.79828035674518179895e+09);
INSERT INTO "answers" VALUES(16,'bob','main','t3','answered','over-85',NULL,0.01,1.79828035675421643254e+09);
CREATE TABLE arms (name TEXT PRIMARY KEY, design TEXT NOT NULL);
INSERT INTO "arms" VALUES('main','{"format": 1, "fingerprint": "d7c9dd2e4d32", "kind": "choices", "family": "threshold", "labels": ["carpet", "granite"], "prior": [0.8, 0.2], "question": "What is the chance that this is carpet rather than granite?", "choices": [{"id": "over-85", "text": "more than 85% carpet", "label": "carpet", "rank": 0}, {"id": "over-60-upto-85", "text": "more than 60%, up to 85% carpet", "label": "granite", "rank": 1}, {"id": "upto-60", "text": "no more than 60% carpet", "label": "granite", "rank": 2}], "rule": "table", "bonus_cents": [[5, 0], [2, 17], [0, 20]], "max_bonus": 20, "thresholds": [0.6, 0.85], "noise": 0.7, "samples": {"1": 0.2, "2": 0.2, "3": 0.2, "4": 0.2, "5": 0.2}, "workers": 9, "costs": [[0.0, 1.0], [2.0, 0.0]], "accuracy": 0.943706045027027, "accuracy_stderr": 0.0, "plain_accuracy": 0.8176492389837879}');
CREATE TABLE contents (task TEXT PRIMARY KEY, content TEXT NOT NULL);
INSERT INTO "contents" VALUES('t4','df0e3439c954c16d df0e3439c954c16d');
INSERT INTO "contents" VALUES('t1','db95622b6a5bfd80 db95622b6a5bfd80');
INSERT INTO "contents" VALUES('t5','eb68966551b36089 eb68966551b36089');
INSERT INTO "contents" VALUES('t8','8984ed7e0097832e 8984ed7e0097832e');
INSERT INTO "contents" VALUES('t3','b480ca12457a2330 b480ca12457a2330');
INSERT INTO "contents" VALUES('t6','610219905247a7f8 610219905247a7f8');
INSERT INTO "contents" VALUES('t7','43cbbcf8cb35a382 43cbbcf8cb35a382');
INSERT INTO "contents" VALUES('t2','d3dab54e5faca061 d3dab54e5faca061');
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
INSERT INTO "settings" VALUES('secret','"51277a46f6d9a4130245055b2eec1a8d97f46ec05cfe6b9bdf6de399012b87e3"');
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
INSERT INTO "slots" VALUES('anna',1,1,'6b9fb42dae8f8a180d29659fb18e1016','t4',1,'done','a5712924204db7c3350c3590d7787e5b');
INSERT INTO "slots" VALUES('anna',2,1,'bf1ad23c73618f66396f733419230bad','t1',1,'done','a5712924204db7c3350c3590d7787e5b');
INSERT INTO "slots" VALUES('anna',3,1,'60af89e8aae37148cd99aa695914e067','t5',1,'done','a5712924204db7c3350c3590d7787e5b');
INSERT INTO "slots" VALUES('anna',4,1,'605b6cce6cc729e9bf331ab4f7ca8e10','t8',0,'done','a5712924204db7c3350c3590d7787e5b');
INSERT INTO "slots" VALUES('anna',5,1,'ee251f6e2fc7a5a692c254780da94bd0','t3',1,'done','a5712924204db7c3350c3590d7787e5b');
INSERT INTO "slots" VALUES('anna',6,1,'fb35190ff9b69d306096ae08a8d27d40','t6',0,'done','a5712924204db7c3350c3590d7787e5b');
INSERT INTO "slots" VALUES('anna',7,1,'4844068e72edcdd11bd63773bd87f4d7','t7',0,'done','a5712924204db7c3350c3590d7787e5b');
INSERT INTO "slots" VALUES('anna',8,1,'6c5428a3128cd12adf8dc87650948c70','t2',1,'done','a5712924204db7c3350c3590d7787e5b');
INSERT INTO "slots" VALUES('bob',1,1,'2363caa3e1ef4658a66f44a0e2618d34','t8',0,'done','be1c5f22c0cc7b8b27d327a1134aede7');
INSERT INTO "slots" VALUES('bob',2,1,'a9181c7fd535cca2b852617d94c4000e','t5',1,'done','be1c5f22c0cc7b8b27d327a1134aede7');
INSERT INTO "slots" VALUES('bob',3,1,'4b072fdfbe18bd07f4e62b32728ec2f8','t4',1,'done','be1c5f22c0cc7b8b27d327a1134aede7');
INSERT INTO "slots" VALUES('bob',4,1,'390ef0182d2e3ffcd9242ff12abac2af','t7',0,'done','be1c5f22c0cc7b8b27d327a1134aede7');
INSERT INTO "slots" VALUES('bob',5,1,'31b23b876f9ece2dd305802b22cf9757','t2',1,'done','be1c5f22c0cc7b8b27d327a1134aede7');
INSERT INTO "slots" VALUES('bob',6,1,'0ed77bae42623df01f7ac0bcbececb54','t1',1,'done','be1c5f22c0cc7b8b27d327a1134aede7');
INSERT INTO "slots" VALUES('bob',7,1,'4994d1bf1b9aeebf176efc377eee8cec','t6',0,'done','be1c5f22c0cc7b8b27d327a1134aede7');
INSERT INTO "slots" VALUES('bob',8,1,'0cbaea79f4e9b07ac0a480a6a308ed7a','t3',1,'done','be1c5f22c0cc7b8b27d327a1134aede7');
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
INSERT INTO "workers" VALUES('anna','main','prolific','anna#e00df4bb','finished',2,0,1,1.79828035616405868535e+09,1.79828035652550768854e+09,'de','');
INSERT INTO "workers" VALUES('bob','main','prolific','bob#88dd5f1f','finished',2,0,1,1.79828035654964637751e+09,1.79828035675411939623e+09,'en','');
CREATE INDEX workers_by_arm ON workers (arm, stage);
CREATE INDEX answers_by_task ON answers (task, arm);
CREATE INDEX held_slots ON slots (task) WHERE state = 'held';
COMMIT;
