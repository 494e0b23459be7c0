PRAGMA application_id = 1131566412;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE designs (fingerprint TEXT PRIMARY KEY, design TEXT NOT NULL);
INSERT INTO "designs" VALUES('d7c9dd2e4d32','{"format": 1, "fingerprint": "d7c9dd2e4d32", "kind": "choices", "family": "threshold", "labels": ["carpet", "granite"], "prior": [0.8, 0.2], "question": "What is the chance that this is carpet rather than granite?", "choices": [{"id": "over-85", "text": "more than 85% carpet", "label": "carpet", "rank": 0}, {"id": "over-60-upto-85", "text": "more than 60%, up to 85% carpet", "label": "granite", "rank": 1}, {"id": "upto-60", "text": "no more than 60% carpet", "label": "granite", "rank": 2}], "rule": "table", "bonus_cents": [[5, 0], [2, 17], [0, 20]], "max_bonus": 20, "thresholds": [0.6, 0.85], "noise": 0.7, "samples": {"1": 0.2, "2": 0.2, "3": 0.2, "4": 0.2, "5": 0.2}, "workers": 9, "costs": [[0.0, 1.0], [2.0, 0.0]], "accuracy": 0.943706045027027, "accuracy_stderr": 0.0, "plain_accuracy": 0.8176492389837879}');
CREATE TABLE erased (salt TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (salt, digest));
INSERT INTO "erased" VALUES('cfd7dc17c7be61650725c7f024df5379','cd2920feb6c93e1790c081ed424d39c48139b6f58c7c8e6f9f06e5b9ca052ccc');
INSERT INTO "erased" VALUES('cfd7dc17c7be61650725c7f024df5379','59c1737e0405ff57eaf10a46b387bae6be98f0684d0f7f6c49a1aa11172580e9');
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
INSERT INTO "lines" VALUES(1,'erased 7dd1bb40f369','',2,25,0,25,'');
INSERT INTO "lines" VALUES(1,'simulated-1','s1',1,9,0,9,'We checked 1 of your answers. 1 earned 5p. The items that we check and that you did not answer (1) earned 4p in all. Your bonus is 9p.');
INSERT INTO "lines" VALUES(2,'simulated-1','s1',1,9,9,0,'We checked 1 of your answers. 1 earned 5p. The items that we check and that you did not answer (1) earned 4p in all. Your bonus is 9p. You were paid 9p before, so nothing more is due now.');
INSERT INTO "lines" VALUES(2,'simulated-2','s2',2,22,0,22,'We checked 2 of your answers. 1 earned 17p, 1 earned 5p. Your bonus is 22p.');
CREATE TABLE lists (
        number INTEGER PRIMARY KEY,
        state TEXT NOT NULL CHECK (state IN ('open', 'paid', 'discarded')),
        currency TEXT NOT NULL,
        written TEXT NOT NULL,
        closed TEXT,
        answers TEXT NOT NULL);
INSERT INTO "lists" VALUES(1,'paid','GBP','2026-12-26 19:57 UTC','2026-12-26 19:57 UTC','[["simulated-1", "t1", "s1", true, "over-85", "carpet", "d7c9dd2e4d32", null, 0, "", "GBP:2", true, 4], ["simulated-1", "t2", "s1", true, "over-85", "carpet", "d7c9dd2e4d32", null, 0, "", "GBP:2", false, 4]]');
INSERT INTO "lists" VALUES(2,'open','GBP','2026-12-26 19:57 UTC',NULL,'[["simulated-1", "t1", "s1", true, "over-85", "carpet", "d7c9dd2e4d32", null, 0, "", "GBP:2", true, 4], ["simulated-1", "t2", "s1", true, "over-85", "carpet", "d7c9dd2e4d32", null, 0, "", "GBP:2", false, 4], ["simulated-2", "t5", "s2", true, "over-60-upto-85", "granite", "d7c9dd2e4d32", null, 0, "", "GBP:2", true, 4], ["simulated-2", "t3", "s2", true, "over-85", "carpet", "d7c9dd2e4d32", null, 0, "", "GBP:2", true, 4]]');
CREATE TABLE transfers (
            list INTEGER PRIMARY KEY REFERENCES lists,
            study TEXT NOT NULL,
            batch TEXT NOT NULL,
            sent TEXT NOT NULL,
            before TEXT NOT NULL);
INSERT INTO "transfers" VALUES(2,'study1','batch1','2026-12-26 19:57 UTC','{"simulated-2": ["s2", []]}');
CREATE UNIQUE INDEX one_open_list ON lists (state) WHERE state = 'open';
COMMIT;
