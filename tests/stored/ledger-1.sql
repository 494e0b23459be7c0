PRAGMA application_id = 1131566412;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE designs (fingerprint TEXT PRIMARY KEY, design TEXT NOT NULL);
INSERT INTO "designs" VALUES('d7c9dd2e4d32','{"format": 1, "fingerprint": "d7c9dd2e4d32", "kind": "choices", "family": "threshold", "labels": ["carpet", "granite"], "prior": [0.8, 0.2], "question": "What is the chance that this is carpet rather than granite?", "choices": [{"id": "over-85", "text": "more than 85% carpet", "label": "carpet", "rank": 0}, {"id": "over-60-upto-85", "text": "more than 60%, up to 85% carpet", "label": "granite", "rank": 1}, {"id": "upto-60", "text": "no more than 60% carpet", "label": "granite", "rank": 2}], "rule": "table", "bonus_cents": [[5, 0], [2, 17], [0, 20]], "max_bonus": 20, "thresholds": [0.6, 0.85], "noise": 0.7, "samples": {"1": 0.2, "2": 0.2, "3": 0.2, "4": 0.2, "5": 0.2}, "workers": 9, "costs": [[0.0, 1.0], [2.0, 0.0]], "accuracy": 0.9437060450270273, "accuracy_stderr": 0.0, "plain_accuracy": 0.8176492389837886}');
CREATE TABLE lines (
        list INTEGER NOT NULL REFERENCES lists,
        worker TEXT NOT NULL,
        assignment TEXT NOT NULL,
        checked INTEGER NOT NULL,
        earned_cents INTEGER NOT NULL,
        paid_before_cents INTEGER NOT NULL,
        bonus_cents INTEGER NOT NULL CHECK (bonus_cents >= 0),
        statement TEXT NOT NULL,
        PRIMARY KEY (list, worker));
INSERT INTO "lines" VALUES(1,'simulated-0','simulated-0',3,15,0,15,'We checked 3 of your answers. 3 earned 5p each. Your bonus is 15p.');
INSERT INTO "lines" VALUES(1,'simulated-1','simulated-1',3,7,0,7,'We checked 3 of your answers. 1 earned 5p, 1 earned 2p, 1 earned 0p. Your bonus is 7p.');
INSERT INTO "lines" VALUES(1,'simulated-2','simulated-2',3,2,0,2,'We checked 3 of your answers. 1 earned 2p, 2 earned 0p each. Your bonus is 2p.');
CREATE TABLE lists (
        number INTEGER PRIMARY KEY,
        state TEXT NOT NULL CHECK (state IN ('open', 'paid', 'discarded')),
        currency TEXT NOT NULL,
        written TEXT NOT NULL,
        closed TEXT,
        answers TEXT NOT NULL);
INSERT INTO "lists" VALUES(1,'paid','GBP','2026-12-25 15:14 UTC','2026-12-25 15:14 UTC','[["simulated-0", "t1", "simulated-0", true, "over-85", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-0", "t2", "simulated-0", true, "over-85", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-0", "t3", "simulated-0", true, "over-85", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-0", "t4", "simulated-0", true, "over-85", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-0", "t5", "simulated-0", true, "over-60-upto-85", "granite", "d7c9dd2e4d32", 3, 7], ["simulated-1", "t1", "simulated-1", true, "over-60-upto-85", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-1", "t2", "simulated-1", true, "upto-60", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-1", "t3", "simulated-1", true, "over-85", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-1", "t4", "simulated-1", true, "over-60-upto-85", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-1", "t5", "simulated-1", true, "over-85", "granite", "d7c9dd2e4d32", 3, 7], ["simulated-2", "t1", "simulated-2", true, "upto-60", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-2", "t2", "simulated-2", true, "over-60-upto-85", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-2", "t3", "simulated-2", true, "over-85", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-2", "t4", "simulated-2", true, "upto-60", "carpet", "d7c9dd2e4d32", 3, 7], ["simulated-2", "t5", "simulated-2", true, "upto-60", "granite", "d7c9dd2e4d32", 3, 7]]');
CREATE UNIQUE INDEX one_open_list ON lists (state) WHERE state = 'open';
COMMIT;
