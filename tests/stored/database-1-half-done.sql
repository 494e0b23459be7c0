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
INSERT INTO "answers" VALUES(1,'simulated-done','main','t1','answered','over-85',NULL,0.04,1.79858164308627891539e+09);
INSERT INTO "answers" VALUES(2,'simulated-done','main','t4','answered','over-85',NULL,0.03,1.79858164311361837391e+09);
INSERT INTO "answers" VALUES(3,'simulated-done','main','t5','answered','upto-60',NULL,0.02,1.79858164313227653508e+09);
INSERT INTO "answers" VALUES(4,'simulated-done','main','t8','answered','over-85',NULL,0.02,1.79858164315127038953e+09);
INSERT INTO "answers" VALUES(5,'simulated-done','main','t2','broken',NULL,NULL,0.03,1.7985816431776909828e+09);
INSERT INTO "answers" VALUES(6,'simulated-done','main','t3','answered','over-85',NULL,0.02,1.79858164320160222055e+09);
INSERT INTO "answers" VALUES(7,'simulated-done','main','t6','answered','over-85',NULL,0.03,1.79858164322678875917e+09);
INSERT INTO "answers" VALUES(8,'simulated-done','main','t7','answered','upto-60',NULL,0.02,1.79858164324555063243e+09);
INSERT INTO "answers" VALUES(9,'simulated-midway','main','t6','answered','over-85',NULL,0.13,1.79858164350158596035e+09);
INSERT INTO "answers" VALUES(10,'simulated-midway','main','t1','answered','over-85',NULL,0.01,1.79858164351511144642e+09);
INSERT INTO "answers" VALUES(11,'simulated-midway','main','t7','answered','upto-60',NULL,0.02,1.79858164353341436385e+09);
INSERT INTO "answers" VALUES(12,'simulated-midway','main','t4','answered','over-85',NULL,0.02,1.79858164355512285229e+09);
INSERT INTO "answers" VALUES(13,'simulated-colleague','main','t5','answered','upto-60',NULL,0.09,1.79858164357449769972e+09);
INSERT INTO "answers" VALUES(14,'simulated-colleague','main','t4','answered','over-85',NULL,0.01,1.7985816435891115666e+09);
INSERT INTO "answers" VALUES(15,'simulated-colleague','main','t6','answered','over-85',NULL,0.01,1.798581643601597786e+09);
INSERT INTO "answers" VALUES(16,'simulated-colleague','main','t2','broken',NULL,NULL,0.02,1.79858164362308406824e+09);
CREATE TABLE arms (name TEXT PRIMARY KEY, design TEXT NOT NULL);
INSERT INTO "arms" VALUES('main','{"format": 1, "fingerprint": "d7c9dd2e4d32", "kind": "choices", "family": "threshold", "labels": ["carpet", "granite"], "prior": [0.8, 0.2], "question": "What is the chance that this is carpet rather than granite?", "choices": [{"id": "over-85", "text": "more than 85% carpet", "label": "carpet", "rank": 0}, {"id": "over-60-upto-85", "text": "more than 60%, up to 85% carpet", "label": "granite", "rank": 1}, {"id": "upto-60", "text": "no more than 60% carpet", "label": "granite", "rank": 2}], "rule": "table", "bonus_cents": [[5, 0], [2, 17], [0, 20]], "max_bonus": 20, "thresholds": [0.6, 0.85], "noise": 0.7, "samples": {"1": 0.2, "2": 0.2, "3": 0.2, "4": 0.2, "5": 0.2}, "workers": 9, "costs": [[0.0, 1.0], [2.0, 0.0]], "accuracy": 0.9437060450270273, "accuracy_stderr": 0.0, "plain_accuracy": 0.8176492389837886}');
CREATE TABLE contents (task TEXT PRIMARY KEY, content TEXT NOT NULL);
INSERT INTO "contents" VALUES('t1','db95622b6a5bfd80 db95622b6a5bfd80');
INSERT INTO "contents" VALUES('t4','df0e3439c954c16d df0e3439c954c16d');
INSERT INTO "contents" VALUES('t5','eb68966551b36089 eb68966551b36089');
INSERT INTO "contents" VALUES('t8','8984ed7e0097832e 8984ed7e0097832e');
INSERT INTO "contents" VALUES('t3','b480ca12457a2330 b480ca12457a2330');
INSERT INTO "contents" VALUES('t6','610219905247a7f8 610219905247a7f8');
INSERT INTO "contents" VALUES('t7','43cbbcf8cb35a382 43cbbcf8cb35a382');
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
INSERT INTO "settings" VALUES('secret','"92a3c6de9c9853788ed3c75f1835cb5f1861c76c6289ae4c117cc792d2076253"');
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
INSERT INTO "slots" VALUES('simulated-checked',1,1,'279c458ecaba5ac74357c1b93e155c9b','t8',0,'held');
INSERT INTO "slots" VALUES('simulated-checked',2,1,'7a49cad360be7401323baea4cc8e2a61','t6',0,'held');
INSERT INTO "slots" VALUES('simulated-checked',3,1,'1f3366c9b55dcf2117d65124ed596813','t5',1,'held');
INSERT INTO "slots" VALUES('simulated-checked',4,1,'8f74ddabf5635c74122e823876fbcf0b','t2',1,'held');
INSERT INTO "slots" VALUES('simulated-checked',5,1,'2b21e1fa842c7d0c706fe5f7efdb35a8','t7',0,'held');
INSERT INTO "slots" VALUES('simulated-checked',6,1,'463065ed90d041099db80df652e2971c','t1',1,'held');
INSERT INTO "slots" VALUES('simulated-checked',7,1,'b672bb11db783baa0d6766321b335f84','t3',1,'held');
INSERT INTO "slots" VALUES('simulated-checked',8,1,'cca9ff476c67ecc4be36c53c9c9a125d','t4',1,'held');
INSERT INTO "slots" VALUES('simulated-colleague',1,1,'85f6a3c557b6706dd54bce04c26fe4e9','t5',1,'done');
INSERT INTO "slots" VALUES('simulated-colleague',2,1,'a2d22b7fb69643c5cd8f3f0b217e37e7','t4',1,'done');
INSERT INTO "slots" VALUES('simulated-colleague',3,1,'b10789099ac1f7f6d108bcc7c0427d38','t6',0,'done');
INSERT INTO "slots" VALUES('simulated-colleague',4,1,'68295b2bca7ea81294063c15d477d911','t2',1,'done');
INSERT INTO "slots" VALUES('simulated-colleague',5,1,'6ddcd8cce37d52e21fb9afbe352dafad','t7',0,'held');
INSERT INTO "slots" VALUES('simulated-colleague',6,1,'07ff8a65f8588ddccf416cf02d932f05','t3',1,'held');
INSERT INTO "slots" VALUES('simulated-colleague',7,1,'1f348850b8c33806fc45253ed940fac4','t1',1,'held');
INSERT INTO "slots" VALUES('simulated-colleague',8,1,'1a541e0e57bcf1300b796ddb6bcc7184','t8',0,'held');
INSERT INTO "slots" VALUES('simulated-done',1,1,'98e500ec8cace1b66b989b3f749cbb57','t1',1,'done');
INSERT INTO "slots" VALUES('simulated-done',2,1,'1fefb455661efd18438db626bf11f076','t4',1,'done');
INSERT INTO "slots" VALUES('simulated-done',3,1,'3a547fbbc86a40be58ace65b4eecbab9','t5',1,'done');
INSERT INTO "slots" VALUES('simulated-done',4,1,'dc625d628a60e0ef26a28a8c46ea1afd','t8',0,'done');
INSERT INTO "slots" VALUES('simulated-done',5,1,'895d7a4b8c35150997ec4b8362b277f4','t2',1,'done');
INSERT INTO "slots" VALUES('simulated-done',6,1,'3956fec29519b2e4ba17ce56e1133799','t3',1,'done');
INSERT INTO "slots" VALUES('simulated-done',7,1,'97ac0fa7f266e8883e4621fa344158f3','t6',0,'done');
INSERT INTO "slots" VALUES('simulated-done',8,1,'5430fd6eeaf358548d349ba8cfaf6ec4','t7',0,'done');
INSERT INTO "slots" VALUES('simulated-midway',1,1,'faf3cd28ad874f8289558306626d45df','t6',0,'done');
INSERT INTO "slots" VALUES('simulated-midway',2,1,'f553fa74c3d561e177685073d8182046','t1',1,'done');
INSERT INTO "slots" VALUES('simulated-midway',3,1,'f6f974ec126d8a1131fdea82b5421756','t7',0,'done');
INSERT INTO "slots" VALUES('simulated-midway',4,1,'addc1b9cab0bd1c98dc6e242cab74f08','t4',1,'done');
INSERT INTO "slots" VALUES('simulated-midway',5,1,'85a5e7d3fcdca0a0b529aa10cbad395f','t3',1,'held');
INSERT INTO "slots" VALUES('simulated-midway',6,1,'b513f9877d60ed48676812fe4ceebadc','t5',1,'held');
INSERT INTO "slots" VALUES('simulated-midway',7,1,'4d3f35918498243bb86653eed6224133','t2',1,'held');
INSERT INTO "slots" VALUES('simulated-midway',8,1,'c73ba9f50701eba4c273219b5c1bbd26','t8',0,'held');
INSERT INTO "slots" VALUES('simulated-reading',1,1,'8fb4f5ce69fe89884a21dad186104b98','t6',0,'held');
INSERT INTO "slots" VALUES('simulated-reading',2,1,'ad650afb499dcb17570489c72d2cd312','t3',1,'held');
INSERT INTO "slots" VALUES('simulated-reading',3,1,'f22818904bc6a77a1f22bd81660dd877','t2',1,'held');
INSERT INTO "slots" VALUES('simulated-reading',4,1,'4f7b3b2e288c43184fddd06179b14c48','t8',0,'held');
INSERT INTO "slots" VALUES('simulated-reading',5,1,'534af8fc97732acf819f05e2ecefdaf5','t7',0,'held');
INSERT INTO "slots" VALUES('simulated-reading',6,1,'5beed655c3456d56efeb5a877ef32f21','t4',1,'held');
INSERT INTO "slots" VALUES('simulated-reading',7,1,'136f2d038e038e7dbe5ead862f928af2','t5',1,'held');
INSERT INTO "slots" VALUES('simulated-reading',8,1,'29a4a5263675254ee35d664b01de8a47','t1',1,'held');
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
INSERT INTO "workers" VALUES('simulated-done','main','prolific','s-done','finished',1,0,1,1.79858164289017319684e+09,1.79858164324538826947e+09);
INSERT INTO "workers" VALUES('simulated-midway','main','prolific','s-midway','items',1,0,1,1.79858164328068232534e+09,1.79858164355502724647e+09);
INSERT INTO "workers" VALUES('simulated-colleague','main','colleague','simulated-colleague#bec8f209','items',1,0,1,1.79858164340654468537e+09,1.79858164362299633026e+09);
INSERT INTO "workers" VALUES('simulated-reading','main','prolific','s-reading','instructions',0,0,1,1.79858164364986181258e+09,1.79858164364991021154e+09);
INSERT INTO "workers" VALUES('simulated-checked','main','prolific','s-checked','check',1,0,1,1.79858164368126773836e+09,1.79858164373497629159e+09);
INSERT INTO "workers" VALUES('simulated-screened','main','prolific','s-screened','screened',1,2,1,1.79858164376583099363e+09,1.79858164385107564928e+09);
CREATE INDEX workers_by_arm ON workers (arm, stage);
CREATE INDEX answers_by_task ON answers (task, arm);
CREATE INDEX held_slots ON slots (task) WHERE state = 'held';
COMMIT;
