CREATE TABLE character_waypoints (
    character_id NAME NOT NULL,
    scene NAME NOT NULL,
    page INTEGER NOT NULL,
    bits BIGINT NOT NULL,
    PRIMARY KEY (character_id, scene, page)
);

CREATE TABLE actors (
    name NAME NOT NULL PRIMARY KEY,
    epoch BIGINT NOT NULL,
    token NAME NOT NULL,
    saved_epoch BIGINT NOT NULL DEFAULT 0,
    version BIGINT NOT NULL DEFAULT 0,
    schema_version BIGINT NOT NULL DEFAULT 0,
    last_post BIGINT NOT NULL DEFAULT 0,
    erased NAME,
    record BYTES
);
CREATE INDEX actors_erased ON actors (erased) WHERE erased IS NOT NULL;

CREATE TABLE posts (
    sender NAME NOT NULL,
    number BIGINT NOT NULL,
    recipient NAME NOT NULL,
    type NAME NOT NULL,
    due_ms BIGINT NOT NULL,
    ready_ms BIGINT NOT NULL,
    wake_ms BIGINT NOT NULL,
    backoff_ms BIGINT NOT NULL DEFAULT 0,
    strikes INTEGER NOT NULL DEFAULT 0,
    struck_epoch BIGINT NOT NULL DEFAULT 0,
    parked TEXT,
    timer BYTES NOT NULL,
    returned BYTES NOT NULL,
    data BYTES NOT NULL,
    PRIMARY KEY (sender, number)
);
CREATE INDEX posts_inbox ON posts (recipient, sender, number) WHERE parked IS NULL;
CREATE INDEX posts_timers ON posts (recipient, due_ms) WHERE parked IS NULL AND due_ms > 0;
CREATE INDEX posts_wake ON posts (wake_ms) WHERE parked IS NULL;
CREATE INDEX posts_ready ON posts (ready_ms) WHERE parked IS NULL;
CREATE INDEX posts_parked ON posts (sender, number) WHERE parked IS NOT NULL;

CREATE TABLE post_keys (
    key NAME NOT NULL PRIMARY KEY,
    used_ms BIGINT NOT NULL
);
CREATE INDEX post_keys_used ON post_keys (used_ms);
