-- A format-1 ledger on PostgreSQL, from pg_dump. Never edit it: every release must open it.
CREATE TABLE run_terminal_format (
    format integer NOT NULL
);
CREATE TABLE run_terminal_history (
    run_id text NOT NULL COLLATE pg_catalog."C",
    entry integer NOT NULL,
    kind text NOT NULL,
    source text NOT NULL,
    detail text,
    observed_at bigint NOT NULL
);
CREATE TABLE run_terminal_runs (
    run_id text NOT NULL COLLATE pg_catalog."C",
    run_key text COLLATE pg_catalog."C",
    kind text,
    source text,
    detail text,
    created_at bigint NOT NULL,
    started_at bigint,
    updated_at bigint NOT NULL,
    sealed_at bigint,
    lease_ms bigint,
    lease_expires_at bigint,
    observed integer NOT NULL,
    sealed_by integer
);
INSERT INTO run_terminal_format VALUES (1);
INSERT INTO run_terminal_history VALUES ('completed', 1, 'ok', 'completion', NULL, 1772357401000);
INSERT INTO run_terminal_history VALUES ('completed', 2, 'timeout', 'idle', NULL, 1772357401250);
INSERT INTO run_terminal_history VALUES ('superseded', 1, 'aborted', 'superseded', NULL, 1772357401750);
INSERT INTO run_terminal_history VALUES ('stopped 🛑', 1, 'aborted', 'external', 'user "/stop"
', 1772357402000);
INSERT INTO run_terminal_history VALUES ('superseded', 2, 'aborted', 'external', 'user "/stop"
', 1772357402000);
INSERT INTO run_terminal_history VALUES ('stopped 🛑', 2, 'failed', 'provider', '', 1772357402250);
INSERT INTO run_terminal_history VALUES ('orphaned', 1, 'timeout', 'idle', 'owner lost', 1772357402750);
INSERT INTO run_terminal_history VALUES ('never-started', 1, 'aborted', 'external', NULL, 1772357403000);
INSERT INTO run_terminal_runs VALUES ('completed', 'chat-1', 'ok', 'completion', NULL, 1772357400750, 1772357400750, 1772357401000, 1772357401000, 30000, NULL, 2, 1);
INSERT INTO run_terminal_runs VALUES ('superseded', 'chat-2', 'aborted', 'superseded', NULL, 1772357401500, 1772357401500, 1772357402000, NULL, 30000, 1772357431500, 2, NULL);
INSERT INTO run_terminal_runs VALUES ('stopped 🛑', 'chat-2', 'aborted', 'external', 'user "/stop"
', 1772357401750, 1772357401750, 1772357402250, 1772357402250, 30000, NULL, 2, 2);
INSERT INTO run_terminal_runs VALUES ('orphaned', NULL, 'timeout', 'idle', 'owner lost', 1772357402500, 1772357402500, 1772357402750, 1772357402750, 100, NULL, 1, 1);
INSERT INTO run_terminal_runs VALUES ('never-started', NULL, 'aborted', 'external', NULL, 1772357403000, NULL, 1772357403000, NULL, NULL, NULL, 1, NULL);
INSERT INTO run_terminal_runs VALUES ('running', NULL, NULL, NULL, NULL, 1772357403250, 1772357403250, 1772357403250, NULL, 30000, 1772357433250, 0, NULL);
ALTER TABLE ONLY run_terminal_history
    ADD CONSTRAINT run_terminal_history_pkey PRIMARY KEY (run_id, entry);
ALTER TABLE ONLY run_terminal_runs
    ADD CONSTRAINT run_terminal_runs_pkey PRIMARY KEY (run_id);
CREATE INDEX run_terminal_runs_by_key ON run_terminal_runs USING btree (run_key, sealed_at) WHERE (run_key IS NOT NULL);
CREATE INDEX run_terminal_runs_by_lease ON run_terminal_runs USING btree (lease_expires_at) WHERE (lease_expires_at IS NOT NULL);
