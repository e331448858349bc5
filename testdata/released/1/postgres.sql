--
-- PostgreSQL database dump
--

\restrict HqUcQcLrV1oF056D4XtQK2l1aCeiTKeyZDx6eN9XwkjJx3CW6Plsjc0LFOFBjGa

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: actors; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.actors (
    name text NOT NULL COLLATE pg_catalog."C",
    epoch bigint NOT NULL,
    token text NOT NULL COLLATE pg_catalog."C",
    saved_epoch bigint DEFAULT 0 NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    schema_version bigint DEFAULT 0 NOT NULL,
    last_post bigint DEFAULT 0 NOT NULL,
    erased text COLLATE pg_catalog."C",
    record bytea
);


--
-- Name: character_waypoints; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.character_waypoints (
    character_id text NOT NULL COLLATE pg_catalog."C",
    scene text NOT NULL COLLATE pg_catalog."C",
    page integer NOT NULL,
    bits bigint NOT NULL
);


--
-- Name: post_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.post_keys (
    key text NOT NULL COLLATE pg_catalog."C",
    used_ms bigint NOT NULL
);


--
-- Name: posts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.posts (
    sender text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    recipient text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    due_ms bigint NOT NULL,
    ready_ms bigint NOT NULL,
    wake_ms bigint NOT NULL,
    backoff_ms bigint DEFAULT 0 NOT NULL,
    strikes integer DEFAULT 0 NOT NULL,
    struck_epoch bigint DEFAULT 0 NOT NULL,
    parked text,
    timer bytea NOT NULL,
    returned bytea NOT NULL,
    data bytea NOT NULL
);


--
-- Name: schema_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.schema_version (
    version integer NOT NULL
);


--
-- Data for Name: actors; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.actors (name, epoch, token, saved_epoch, version, schema_version, last_post, erased, record) FROM stdin;
character/zed	1	MJG7HGQUD6G3IZJG2H57EEWLHX	0	0	0	0	\N	\N
group/smiths	1	3W7IAAZAM6C7EYK7SAROU556JG	1	1	0	0	\N	\\x0a270a0f0a0d6368617261637465722f61646112147063673ad2e6bbc42222a77d18f469037972d63c
shard/wilds/1	1	L26PFIAIWHZ6ZWEFXCUCGQA6Q4	1	1	0	0	\N	\\x0a260a0e0a0c0a036164611203626f62180a12147063673ac71a3e8bb7dd272891716c92090e349512160a036164611001180122040802100128b4d8f3ddaa34329c01080310011a950108011212090000000000b07340190000000000b073402a0d0a00120019333333333333e33f420e0d6972399012070a0361646110644a5e0a03616461100118012a190a0577696c64731901000000000000802101000000000000802a1b0a0577696c647310011901000000000000002101000000000000002a1b0a0577696c6473100f190000000000000080210000000000000080
character/ada	1	EUKWIC3OKQ6JCLX5MVTY6EOMAY	1	5	0	3	\N	\\x0a220a0a08461a06736d6974687312147063673a33e34b2aab283d5318f4690376fdd75c12160a036164611001180322040804100128f7d8f3ddaa342a341001180122190a136e6f64652d3240366637726c356d767461616a120224353a0777696c64732f31400148016a06736d69746873
market/square	1	F6OLMQMH2SEVMUCGE67H6BPNBS	0	0	0	0	\N	\N
\.


--
-- Data for Name: character_waypoints; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.character_waypoints (character_id, scene, page, bits) FROM stdin;
ada	wilds	0	-9223372036854775807
ada	wilds	1	1
ada	wilds	15	-9223372036854775808
\.


--
-- Data for Name: post_keys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.post_keys (key, used_ms) FROM stdin;
order-1	1798177614818
\.


--
-- Data for Name: posts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.posts (sender, number, recipient, type, due_ms, ready_ms, wake_ms, backoff_ms, strikes, struck_epoch, parked, timer, returned, data) FROM stdin;
backend/order-1	1	character/zed	frontier.Payment	0	1798177614818	1798177615818	0	1	1	refused: there is no such character	\\x	\\x	\\x
character/ada	3	market/square	frontier.Parcel	0	1798177614967	1798177615967	0	0	0	\N	\\x	\\x	\\x0a036164611203626f621814
\.


--
-- Data for Name: schema_version; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.schema_version (version) FROM stdin;
1
\.


--
-- Name: actors actors_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.actors
    ADD CONSTRAINT actors_pkey PRIMARY KEY (name);


--
-- Name: character_waypoints character_waypoints_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.character_waypoints
    ADD CONSTRAINT character_waypoints_pkey PRIMARY KEY (character_id, scene, page);


--
-- Name: post_keys post_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.post_keys
    ADD CONSTRAINT post_keys_pkey PRIMARY KEY (key);


--
-- Name: posts posts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_pkey PRIMARY KEY (sender, number);


--
-- Name: actors_erased; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX actors_erased ON public.actors USING btree (erased) WHERE (erased IS NOT NULL);


--
-- Name: post_keys_used; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX post_keys_used ON public.post_keys USING btree (used_ms);


--
-- Name: posts_inbox; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX posts_inbox ON public.posts USING btree (recipient, sender, number) WHERE (parked IS NULL);


--
-- Name: posts_parked; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX posts_parked ON public.posts USING btree (sender, number) WHERE (parked IS NOT NULL);


--
-- Name: posts_ready; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX posts_ready ON public.posts USING btree (ready_ms) WHERE (parked IS NULL);


--
-- Name: posts_timers; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX posts_timers ON public.posts USING btree (recipient, due_ms) WHERE ((parked IS NULL) AND (due_ms > 0));


--
-- Name: posts_wake; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX posts_wake ON public.posts USING btree (wake_ms) WHERE (parked IS NULL);


--
-- PostgreSQL database dump complete
--

\unrestrict HqUcQcLrV1oF056D4XtQK2l1aCeiTKeyZDx6eN9XwkjJx3CW6Plsjc0LFOFBjGa

