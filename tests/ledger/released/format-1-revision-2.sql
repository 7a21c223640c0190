-- Revision 2 of format 1 on PostgreSQL, from pg_dump. Never edit it: every release must open it.
CREATE TABLE run_terminal_events (
    run_id text NOT NULL COLLATE pg_catalog."C",
    last_number integer NOT NULL,
    events text NOT NULL
);
CREATE TABLE run_terminal_format (
    format integer NOT NULL,
    revision integer
);
CREATE TABLE run_terminal_history (
    run_id text NOT NULL COLLATE pg_catalog."C",
    entry integer NOT NULL,
    kind text NOT NULL,
    source text NOT NULL,
    detail text,
    observed_at bigint NOT NULL
);
CREATE TABLE run_terminal_outputs (
    run_id text NOT NULL COLLATE pg_catalog."C",
    output text NOT NULL,
    is_cut integer NOT NULL
);
CREATE TABLE run_terminal_readers (
    run_id text NOT NULL COLLATE pg_catalog."C",
    read_until bigint NOT NULL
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
    sealed_by integer,
    code text COLLATE pg_catalog."C",
    parent text COLLATE pg_catalog."C",
    tags text,
    turn bigint,
    start_token bigint,
    is_awaited integer,
    delivery text,
    deliver_at bigint,
    attempts integer,
    claim_token text,
    delivery_error text,
    keep_events_ms bigint,
    event_count integer,
    output_is_json integer,
    owner text,
    phase text,
    usage text,
    input text,
    requests text,
    progress text,
    last_active_at bigint,
    retry_after_ms bigint,
    resumes text COLLATE pg_catalog."C",
    passed_to text COLLATE pg_catalog."C"
);
CREATE TABLE run_terminal_tags (
    run_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL
);
INSERT INTO run_terminal_events VALUES ('talking', 2, '[{"type":"reasoning","message":1,"text":"hm"},{"type":"text","message":1,"text":"You owe 1"}]');
INSERT INTO run_terminal_events VALUES ('talking', 4, '[{"type":"reasoning","message":1,"text":"hm"},{"type":"text","message":1,"text":"You owe 1"},{"type":"retract","message":1},{"type":"tool_call","message":2,"id":"c1","name":"balance","input":{"user":"é"}}]');
INSERT INTO run_terminal_events VALUES ('dead-with-events', 9, '[{"type":"reasoning","message":1,"text":"hm"},{"type":"text","message":1,"text":"You owe 1"},{"type":"retract","message":1},{"type":"tool_call","message":2,"id":"c1","name":"balance","input":{"user":"é"}},{"type":"tool_result","id":"c1","output":"[25,","cut":true},{"type":"tool_result","id":"c2","error":"denied"},{"type":"data","name":"status","value":[1.5,null,true]},{"type":"child","id":"with-json"},{"type":"text","message":3,"text":"You owe\u0000 25 😀"}]');
INSERT INTO run_terminal_events VALUES ('with-json', 1, '[{"type":"text","message":1,"text":"Hel"}]');
INSERT INTO run_terminal_format VALUES (1, 2);
INSERT INTO run_terminal_history VALUES ('child', 1, 'ok', 'completion', NULL, 1798000000063);
INSERT INTO run_terminal_history VALUES ('completed', 1, 'ok', 'completion', NULL, 1772357401000);
INSERT INTO run_terminal_history VALUES ('completed', 2, 'timeout', 'idle', NULL, 1772357401250);
INSERT INTO run_terminal_history VALUES ('delivered', 1, 'ok', 'completion', NULL, 1798000000014);
INSERT INTO run_terminal_history VALUES ('discarded', 1, 'ok', 'completion', NULL, 1798000000042);
INSERT INTO run_terminal_history VALUES ('never-started', 1, 'aborted', 'external', NULL, 1772357403000);
INSERT INTO run_terminal_history VALUES ('orphaned', 1, 'timeout', 'idle', 'owner lost', 1772357402750);
INSERT INTO run_terminal_history VALUES ('owed', 1, 'failed', 'provider', 'slow down', 1798000000056);
INSERT INTO run_terminal_history VALUES ('parked', 1, 'failed', 'provider', 'slow down', 1798000000028);
INSERT INTO run_terminal_history VALUES ('stopped 🛑', 1, 'aborted', 'external', 'user "/stop"
', 1772357402000);
INSERT INTO run_terminal_history VALUES ('stopped 🛑', 2, 'failed', 'provider', '', 1772357402250);
INSERT INTO run_terminal_history VALUES ('superseded', 1, 'aborted', 'superseded', NULL, 1772357401750);
INSERT INTO run_terminal_history VALUES ('superseded', 2, 'aborted', 'external', 'user "/stop"
', 1772357402000);
INSERT INTO run_terminal_history VALUES ('dead-with-events', 1, 'timeout', 'idle', 'owner lost', 1772357501000);
INSERT INTO run_terminal_history VALUES ('expired', 1, 'timeout', 'idle', 'owner lost', 1772357501000);
INSERT INTO run_terminal_history VALUES ('with-json', 1, 'ok', 'completion', NULL, 1772357502000);
INSERT INTO run_terminal_outputs VALUES ('child', '', 0);
INSERT INTO run_terminal_outputs VALUES ('delivered', 'Hello,
''delivered'' 😀', 0);
INSERT INTO run_terminal_outputs VALUES ('discarded', 'Hello,
''discarded'' 😀', 0);
INSERT INTO run_terminal_outputs VALUES ('owed', 'Hello,
''owed'' 😀', 0);
INSERT INTO run_terminal_outputs VALUES ('parked', 'Hello,
''parked'' 😀', 0);
INSERT INTO run_terminal_outputs VALUES ('expired', 'You owe 1', 0);
INSERT INTO run_terminal_outputs VALUES ('with-json', '{"total":[25,"é"]}', 0);
INSERT INTO run_terminal_readers VALUES ('talking', 1772357511000);
INSERT INTO run_terminal_runs VALUES ('child', NULL, 'ok', 'completion', NULL, 1798000000063, 1798000000063, 1798000000063, 1798000000063, 30000, NULL, 1, 1, NULL, 'delivered', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('completed', 'chat-1', 'ok', 'completion', NULL, 1772357400750, 1772357400750, 1772357401000, 1772357401000, 30000, NULL, 2, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('delivered', 'chat-42', 'ok', 'completion', NULL, 1798000000007, 1798000000007, 1798000000014, 1798000000014, 30000, NULL, 1, 1, NULL, NULL, '{"chat":"42","modèle":"small 😀"}', 1798000000007, NULL, NULL, 'delivered', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('discarded', 'chat-42', 'ok', 'completion', NULL, 1798000000035, 1798000000035, 1798000000042, 1798000000042, 30000, NULL, 1, 1, NULL, NULL, '{"chat":"42","modèle":"small 😀"}', 1798000000035, NULL, NULL, 'discarded', NULL, 1, NULL, 'chat not found', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('never-started', NULL, 'aborted', 'external', NULL, 1772357403000, NULL, 1772357403000, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('orphaned', NULL, 'timeout', 'idle', 'owner lost', 1772357402500, 1772357402500, 1772357402750, 1772357402750, 100, NULL, 1, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('owed', 'chat-42', 'failed', 'provider', 'slow down', 1798000000049, 1798000000049, 1798000000056, 1798000000056, 30000, NULL, 1, 1, 'rate_limited', NULL, '{"chat":"42","modèle":"small 😀"}', 1798000000049, NULL, NULL, 'owed', 1798000000049, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('parked', 'chat-42', 'failed', 'provider', 'slow down', 1798000000021, 1798000000021, 1798000000028, 1798000000028, 30000, NULL, 1, 1, 'rate_limited', NULL, '{"chat":"42","modèle":"small 😀"}', 1798000000021, NULL, NULL, 'parked', NULL, 1, NULL, 'chat not found', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('running', NULL, NULL, NULL, NULL, 1772357403250, 1772357403250, 1772357403250, NULL, 30000, 1772357433250, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('stopped 🛑', 'chat-2', 'aborted', 'external', 'user "/stop"
', 1772357401750, 1772357401750, 1772357402250, 1772357402250, 30000, NULL, 2, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('superseded', 'chat-2', 'aborted', 'superseded', NULL, 1772357401500, 1772357401500, 1772357402000, NULL, 30000, 1772357431500, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('dead-with-events', NULL, 'timeout', 'idle', 'owner lost', 1772357500000, 1772357500000, 1772357501000, 1772357501000, 1000, NULL, 1, 1, NULL, NULL, NULL, NULL, 1812285114127214, NULL, NULL, NULL, NULL, NULL, NULL, 31536000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('talking', 'events', NULL, NULL, NULL, 1772357500000, 1772357500000, 1772357500000, NULL, 31536000000, 1803893500000, 0, NULL, NULL, NULL, NULL, 1772357500000, 1250965600144337, 1, NULL, NULL, NULL, NULL, NULL, 31536000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('expired', NULL, 'timeout', 'idle', 'owner lost', 1772357500000, 1772357500000, 1772357501000, 1772357501000, 1000, NULL, 1, 1, NULL, NULL, NULL, NULL, 2234505580998478, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_runs VALUES ('with-json', NULL, 'ok', 'completion', NULL, 1772357502000, 1772357502000, 1772357502000, 1772357502000, 30000, NULL, 1, 1, NULL, NULL, NULL, NULL, 1497184408043343, NULL, NULL, NULL, NULL, NULL, NULL, 31536000000, 1, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO run_terminal_tags VALUES ('delivered', 'chat', '42', 1798000000007);
INSERT INTO run_terminal_tags VALUES ('delivered', 'modèle', 'small 😀', 1798000000007);
INSERT INTO run_terminal_tags VALUES ('discarded', 'chat', '42', 1798000000035);
INSERT INTO run_terminal_tags VALUES ('discarded', 'modèle', 'small 😀', 1798000000035);
INSERT INTO run_terminal_tags VALUES ('owed', 'chat', '42', 1798000000049);
INSERT INTO run_terminal_tags VALUES ('owed', 'modèle', 'small 😀', 1798000000049);
INSERT INTO run_terminal_tags VALUES ('parked', 'chat', '42', 1798000000021);
INSERT INTO run_terminal_tags VALUES ('parked', 'modèle', 'small 😀', 1798000000021);
ALTER TABLE ONLY run_terminal_events
    ADD CONSTRAINT run_terminal_events_pkey PRIMARY KEY (run_id, last_number);
ALTER TABLE ONLY run_terminal_history
    ADD CONSTRAINT run_terminal_history_pkey PRIMARY KEY (run_id, entry);
ALTER TABLE ONLY run_terminal_outputs
    ADD CONSTRAINT run_terminal_outputs_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY run_terminal_readers
    ADD CONSTRAINT run_terminal_readers_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY run_terminal_runs
    ADD CONSTRAINT run_terminal_runs_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY run_terminal_tags
    ADD CONSTRAINT run_terminal_tags_pkey PRIMARY KEY (run_id, name);
CREATE INDEX run_terminal_runs_by_code ON run_terminal_runs USING btree (code, created_at) WHERE (code IS NOT NULL);
CREATE INDEX run_terminal_runs_by_expiry ON run_terminal_runs USING btree (((sealed_at + keep_events_ms))) WHERE ((keep_events_ms IS NOT NULL) AND (sealed_at IS NOT NULL));
CREATE INDEX run_terminal_runs_by_key ON run_terminal_runs USING btree (run_key, sealed_at) WHERE (run_key IS NOT NULL);
CREATE INDEX run_terminal_runs_by_lease ON run_terminal_runs USING btree (lease_expires_at) WHERE (lease_expires_at IS NOT NULL);
CREATE INDEX run_terminal_runs_by_parent ON run_terminal_runs USING btree (parent, created_at) WHERE (parent IS NOT NULL);
CREATE INDEX run_terminal_runs_by_passed_to ON run_terminal_runs USING btree (passed_to) WHERE (passed_to IS NOT NULL);
CREATE INDEX run_terminal_runs_by_resumes ON run_terminal_runs USING btree (resumes) WHERE (resumes IS NOT NULL);
CREATE INDEX run_terminal_runs_by_time ON run_terminal_runs USING btree (created_at, run_id);
CREATE INDEX run_terminal_runs_in_line ON run_terminal_runs USING btree (run_key, COALESCE(turn, (0)::bigint)) WHERE ((run_key IS NOT NULL) AND ((sealed_at IS NULL) OR (deliver_at IS NOT NULL)));
CREATE INDEX run_terminal_runs_parked ON run_terminal_runs USING btree (created_at, run_id) WHERE (delivery = 'parked'::text);
CREATE INDEX run_terminal_runs_to_deliver ON run_terminal_runs USING btree (deliver_at) WHERE ((deliver_at IS NOT NULL) AND (sealed_at IS NOT NULL));
CREATE INDEX run_terminal_tags_by_value ON run_terminal_tags USING btree (name, value, created_at);
ALTER TABLE ONLY run_terminal_events
    ADD CONSTRAINT run_terminal_events_run_id_fkey FOREIGN KEY (run_id) REFERENCES run_terminal_runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY run_terminal_outputs
    ADD CONSTRAINT run_terminal_outputs_run_id_fkey FOREIGN KEY (run_id) REFERENCES run_terminal_runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY run_terminal_readers
    ADD CONSTRAINT run_terminal_readers_run_id_fkey FOREIGN KEY (run_id) REFERENCES run_terminal_runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY run_terminal_tags
    ADD CONSTRAINT run_terminal_tags_run_id_fkey FOREIGN KEY (run_id) REFERENCES run_terminal_runs(run_id) ON DELETE CASCADE;
