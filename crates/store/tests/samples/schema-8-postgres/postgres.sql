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
CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE public.acts (
    id text NOT NULL,
    namespace text NOT NULL,
    session_id text NOT NULL,
    session_created_at bigint NOT NULL,
    browser text NOT NULL,
    created_at bigint NOT NULL,
    bytes bigint NOT NULL,
    sealed_act bytea NOT NULL
);
CREATE TABLE public.approvals (
    id text NOT NULL,
    namespace text NOT NULL,
    policy text NOT NULL,
    session_id text NOT NULL,
    session_created_at bigint NOT NULL,
    browser text NOT NULL,
    hold_id text NOT NULL,
    requester text NOT NULL,
    status text NOT NULL,
    scope text,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    decided_at bigint,
    decided_by text,
    comment text,
    executed_at bigint,
    sealed_write bytea NOT NULL,
    sealed_screenshot bytea,
    created_by text,
    delivery text,
    in_flight boolean DEFAULT false NOT NULL,
    sealed_copy bytea,
    assets_only text
);
CREATE TABLE public.artifacts (
    id text NOT NULL,
    namespace text NOT NULL,
    policy text NOT NULL,
    session_id text NOT NULL,
    browser text NOT NULL,
    name text NOT NULL,
    upload boolean NOT NULL,
    size bigint,
    created_at bigint NOT NULL,
    created_by text
);
CREATE TABLE public.audit_countersignatures (
    event_id bigint NOT NULL,
    signature text NOT NULL
);
CREATE TABLE public.audit_ends (
    trimmed_id bigint NOT NULL,
    trimmed_hash text NOT NULL,
    last_id bigint NOT NULL,
    last_hash text NOT NULL,
    signature text NOT NULL
);
CREATE TABLE public.audit_events (
    id bigint NOT NULL,
    at bigint NOT NULL,
    event_type text NOT NULL,
    status text NOT NULL,
    action text,
    namespace text,
    policy text,
    session_id text,
    approval_id text,
    identity text,
    operator_id text,
    operator_name text,
    details text NOT NULL,
    hash text NOT NULL
);
CREATE TABLE public.jobs (
    id text NOT NULL,
    namespace text NOT NULL,
    policy text NOT NULL,
    session_id text,
    schedule_id text,
    status text NOT NULL,
    approval_id text,
    owns_session boolean NOT NULL,
    owner text NOT NULL,
    version bigint NOT NULL,
    alive_at bigint NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    sealed_order bytea NOT NULL,
    sealed_run bytea,
    created_by text
);
CREATE TABLE public.leases (
    name text NOT NULL,
    holder text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.marks (
    subject text NOT NULL,
    site text NOT NULL,
    mark text NOT NULL,
    lifetime bigint NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.remembered_rules (
    id text NOT NULL,
    namespace text NOT NULL,
    policy text NOT NULL,
    session_id text,
    session_created_at bigint,
    rule text NOT NULL,
    approval_id text NOT NULL,
    created_by text NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.reports (
    name text NOT NULL,
    report text NOT NULL
);
CREATE TABLE public.schedules (
    id text NOT NULL,
    namespace text NOT NULL,
    policy text NOT NULL,
    next_run_at bigint,
    run_count bigint NOT NULL,
    version bigint NOT NULL,
    created_at bigint NOT NULL,
    sealed_settings bytea NOT NULL,
    renewed_at bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.sessions (
    id text NOT NULL,
    created_at bigint NOT NULL,
    namespace text NOT NULL,
    policy text NOT NULL,
    name text,
    expires_at bigint,
    owner text NOT NULL,
    status text NOT NULL,
    reason text,
    ended_at bigint,
    created_by text
);
CREATE TABLE public.shares (
    id text NOT NULL,
    namespace text NOT NULL,
    policy text NOT NULL,
    session_id text NOT NULL,
    session_created_at bigint NOT NULL,
    created_by text NOT NULL,
    created_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    revoked_at bigint
);
CREATE TABLE public.steps (
    namespace text NOT NULL,
    session_id text NOT NULL,
    session_created_at bigint NOT NULL,
    number bigint NOT NULL,
    browser text NOT NULL,
    browser_number bigint NOT NULL,
    created_at bigint NOT NULL,
    bytes bigint NOT NULL,
    sealed_step bytea NOT NULL,
    sealed_before bytea,
    sealed_after bytea
);
CREATE TABLE public.vault (
    kind text NOT NULL,
    namespace text NOT NULL,
    session_id text NOT NULL,
    session_created_at bigint NOT NULL,
    name text NOT NULL,
    saved_at bigint NOT NULL,
    about text NOT NULL,
    sealed bytea NOT NULL
);
INSERT INTO public._sqlx_migrations VALUES (1, 'start', '2026-12-31 04:56:07.551771+00', true, '\x41b7492a784e713e2173bc96997065814b173607f3c441395e9da0d8b71f3a1ac68e2736f439e71ef95ea91ba6b93f67', 61978169);
INSERT INTO public._sqlx_migrations VALUES (2, 'logins', '2026-12-31 04:56:07.619082+00', true, '\x403788ab8c5364cf556f105afc8d146786eb871450b586e36208f8107cabafdfe5b5cff46f14a38c409e4b31dab02877', 12902396);
INSERT INTO public._sqlx_migrations VALUES (3, 'watching', '2026-12-31 04:56:07.635974+00', true, '\x7ad760422322008f52d16bc77f2bcd7d7d11d885fe9993d15b4e10d002b84492a4310922c34a47ee48d0d232c9d90c34', 31961486);
INSERT INTO public._sqlx_migrations VALUES (4, 'jobs', '2026-12-31 04:56:07.669039+00', true, '\x85d8560416d7cb6c9ea567221fa8410d5ee2357f52fb9e6e1d25ef04c978018b66edeed9d54e41c9d9eca57aa002f82b', 28660796);
INSERT INTO public._sqlx_migrations VALUES (5, 'replicas', '2026-12-31 04:56:07.700422+00', true, '\xa55e4d23a7b818abfa74a1033548898593d0fd817b8a909efe5f96b0467a4d8b0fe2ff6e134a57b83eb37be89deee4b7', 31458858);
INSERT INTO public._sqlx_migrations VALUES (6, 'acts', '2026-12-31 04:56:07.732705+00', true, '\x19ce00c7d6292c7359182c4aeedf35c16109102d092e2d813975c3fb77b1fd45674decd1a5fcfc8a98c88b0303c4a05e', 15585605);
INSERT INTO public._sqlx_migrations VALUES (7, 'owners', '2026-12-31 04:56:07.751026+00', true, '\x3f37e402dee4a1cc956c39e04a95b656d0a6b3da8a593d9e30b0f847d6c6cf16d58f98bfa1221714b689305253ca26a3', 13370272);
INSERT INTO public._sqlx_migrations VALUES (8, 'standing', '2026-12-31 04:56:07.765404+00', true, '\x1dcdcf7bac553ad405f06aa4b1c091cdad489f08476fa67bda520867fb53be08bd2a370ee1a14eecace53ff69fb16cf8', 24315958);
INSERT INTO public.acts VALUES ('7e10b1f7-8ebb-4e8c-8383-d36442a92233 1', 'default', 's-1ccfec506b9c', 1798692968022, '7e10b1f7-8ebb-4e8c-8383-d36442a92233', 1798692968333, 186, '\xb639c3096afb054003626fce2e64de70d6bd7c4e85433bd9b3ba245c7591fe82b03dfe3cdde23ca7bb1597f695d12b75571ff2f2570333003aa84be1c1c354abd16e1f1bb8093e18d8de2df81fa523be8fa1ef07b241a756297629b39f118e2a936ff0339b63525d62d0bf857c3b207accbc5c83ab4c56d07b8230000bdf68cd2b67a2d6002962e5dee4e84ed589f96cfa4058ea5f5d87712250b6700d287643f8ab1e491fda284115b3decdb0bc6bfadb93afabe8562b9a8eef712b90b71e820aaa753ba0e510ce6b90c08ae6bbb1c3ca63c3169d0dc37085ca126c');
INSERT INTO public.acts VALUES ('7e10b1f7-8ebb-4e8c-8383-d36442a92233 2', 'default', 's-1ccfec506b9c', 1798692968022, '7e10b1f7-8ebb-4e8c-8383-d36442a92233', 1798692968333, 131, '\xb639c3096afbd92c0630ff528f9dad09a531929eb2eeb61aa9662153cc6cac1fd4cba39a7bd1fa724fbacff20c9a4480a806bf9475a41df8b1070fe414a2b55a764cbd8cb5184e9856df666cdb40b8d7960d87522de39c8b06a718d2b5e42c26d2198973b0f38e792a0ab7862a56e681819fe6b7cc9c172e8a316a43702b238483da47279b405c619f2d361f791d305740c0e26903dd9ec81893a30ae3b6eea2d2f969f0ce');
INSERT INTO public.acts VALUES ('7e10b1f7-8ebb-4e8c-8383-d36442a92233 3', 'default', 's-1ccfec506b9c', 1798692968022, '7e10b1f7-8ebb-4e8c-8383-d36442a92233', 1798692968633, 266, '\xb639c3096afb7e3f31aa861df3803f68736225f18418069c03fe7d940f5483a47b12702bef2186e86140efee43af4a3e6617f4541a097538b0d5c3bdbb4754f5695c7bbf16c1ccdb8ee963f0809eaf3e415c81aabbb9e954c51b4dcea131d3920c3188843c853090f4748ab99f007debdbe86535803e3291f48882a2714c0d99612b13eac9ac8fcd84efb5d496b1262326d7080633a4db1a74b9d5348c3f0f4ec7be2d7654f2492242dd5ac9aa8e1bdeef207277e630fd8fbd791b11b9304166095e6dcec8ef08340b80c4914a9c085481b22728650ccf6473cd3d61bb0d8e109cb6297355e830fc8d59a936700bcc201ff9dd5d71c89b63ad87344ef0f3ff119f74d479ad50eb723050edff30b4e3777f56e6792a98255570a21871bab66ad41df372571f97e0d714566dcc');
INSERT INTO public.approvals VALUES ('a-1f3c5187aea8', 'default', 'default', 's-1ccfec506b9c', 1798692968022, '7e10b1f7-8ebb-4e8c-8383-d36442a92233', 'a44b2ae73fd243029da83c2d1e16d9f3', 'local:operator', 'executed', 'always', 1798692968480, 1798692968636, 1798693868480, 1798692968520, 'local:operator', NULL, 1798692968535, '\xb639c3096afbed3b64c1449756a4d6f7f339d19d359c00eacfe0e665612ea4f91071154c126cc75822c8555a07e4b5c4596a766c2e04b5445509759ac22e07708d6b81ce153c672e826f2aacfccce8a843f7ee122bf3b8689ae906dfb3e64fcc290060f2c9cb8ee29ddc7ee69f11632e26629070789ab1e1284079f9eb1934022ac8b926c2acc8bbcfcff409dc19364e28f27f9ab3a29e4659c342b8d02dfc26611a6c98e6d0ae9137015f7079cac1f2519997f262c8a2c184f18d62f5065ca02a72cdc24926db9762533cef4375816278923c6889884a7433e81ff3055e6362162edab5b3d271d08c66cb02c8f2e70905c0eceb817594e55f19561eb60bae00533baaaa9f5eace0cea045300fc00ddfe4af372e11ed169697c9c6503498106646843094ca9521c44de1773233a8d4f51eb2db7fb0fba1e80c26b3504c99a60a8ac06411e0d8d6b5109b034cb429ef29dff15dfd6bed0563bd3c5b24e12b08c73a6d88a9d6ce29f1d273cc57ffdfb2f557ef71d74c6a0ae53e52a1588a84e8454b2b8ebfa69e4c99b113497513735c59413f28588afb08f45674b298a205e83c38442714858177f12271119f16f4ae8eee5416cc5cf32d6fffe0dd34c11f5078fe378304ac682655b2167dc426d3a7c4a4cf8dfd06968bea0e8e80a5fad2b318146743b3f31ca94e0ba51c7b64ea145f682513f72c833a31d82fd9c2ec9f6be65b3a467ea89c5de29c062bed3696d6cf0dde79259bf517776bf42707e08509cbcf7130f76786cea5a9dbd6538001bb27852a36da7a2ab5adc9573f9b5e7996f047532f548d7cde36cf1840b8f58be10602b316d0acbc8ddda49b6a4b2d46225f54f55ae0b351397e3a6fb70c02a630b2ce375c0e1b6b704252fa634d833093b821b7e7218a751980af479aaf41c7c3a80236078c1d4427c88ebc9aa31215468a460a4820e9a5d69ab8b55e409eeb1a0c66372370d5f418c2d83029a9d1ba16f988e2ed24e88ce3fc971c4517cb18433e8536cb957e51041553b67fabd3dd62207705f657bd23f2ad39567213606e9ed541fcc74ec21c06ca358214a438c2ed49131f6b5deea840b8e3aded9a8c9cdceae195eddc40527b66c763730ffcb4b43c760514a8e169c78900835c3f8a2926717dab24d31c46fb53b09d940ef8a06bd6cbf3bc028e8227dc03cd839aed137ba0bc32af3efe322a539916e4d3c6a4378f0966153acdee16da037f843bc6b875a731e4d7c96f3241a51cb3e657e01b91635db1a44af793046f981f6dd8619321cfae09ca6b98', '\xb639c3096afb1fe50d83ce9381d202b2b87caf5f0204ef7c2626170a602b936f906fd29afce86e56b9c073cd843e3690e5dd1593e90319b30fca4ae47eb48e3ef02bbcba035af4dae87a8bc91bba5a328e2a2df9471475484762b8f83fd55153b4f517f0352e0ffd943b30b2c5b6cf4a76072f853c3d754834848b24332af58c0ea41e087cfa33c91b56491112ccb0a7ca86c4555f625d7cd50f18403910fb1c4b55573605329412a72e652953f999077fbcf85541bfa6459f0b7047db62e362742a626817cad390640eb6567c7ffc5eeaf9c5653041f0f7bf76c72d64fb8597dd39eedfe1b470a257da0f0537d98eebd03b6dfc03728c698679ec751d26422b069b11669db4b31b182789a372ab18bb551b60c32e1099ca2c75070d525a25998bd1caca9bb6138a8d23f2826ae9e0b504d2438deab03d8cfa5960654e2731c1df526f029af4998f3c6cfe2101ce228759154201806c2827a29bad049498cd3b2c4ef9fec0073dcbed71691be64be0daf66293e778a53095d5920ce001fd6b445d479985276ab3b36998262d6928331f9e38f144d8cdb1c4b8fe1a933a8fdd6a021c0c5164468cb6a44d59789a80f8595076b27c5efe242f85864ae516ed61d9205dcfa3e9a718e047ac8af3999fa3cf6849fabe43d1f0cedc383815ee62bdf170f58ee4b591f811672898d9714625a9b947969d43bcf27fdf16bfb583ade5c5d3fc1e2d869e4d381ce6e0bf27bc1e1d45799f7520f4abfb749dc2f819a707ac33c1cfa70048180899f1f7415ae99ed68b5a2cd4d60d829b7e9b419cb3445202cea15a5b93b6314ed3be9d2ad163372d153946298c7cbc113d9929daaed8105bb415858fb63d779fba03b8992cb526e6e9935220044963043b9b0df73b91185f39cd5c51f70303fa44b788e01e2b73dfd402d1db6401cce458566cbe758b8e808f21fb1bc9e167f048f5b83714bfbd3b973f1cfcbbfe26da34c5b2b20243fdb54e2affae60afdf297d036e1bed6b51f5b95d8cd85170d6f3f61cd07f51ea9aa43627f794aa37758b14e42797d4645604697dd048e9af15a30cb52056a9f662ed06176076bd5ca13b15f782385f1a2b975bf3d563b5dba13e20490b805a5366b0890cf2c30cea0a8e553b7281ed68dacc263f30901f878f2f05e87c4e5b39441e91942d29759c4f82a96336fcf182b5945128ccdb8ac6ecb7614a7d1096236ff4d7bc0ed37a7591696eb5432b1b9f1aa53033900b2d96a4e7f4dbc8c2bdd2aa354d682187d18e8f014441aafe754a0b50731514ebf38de9403fc298a830e17b5a8894dd8a1f61ed815c8ce11f19bd49959856e6177174f709994e20d25dd6cb04e98f2a3ce69abee7f47b860bc9dfe34e67ee89c574b54419a32f0c44a2dbda3fc25fa408b7e178d4e421fd66f4d2d9ac2d4e1fd9a753443877f51670255c354e938290fdf8ba31cf7a99f9a55d80e53e400db281a93af503ac3d2dc74334f209426a8461151fabb896dccbd85f63025861ef71c559871c0407654f1e521efa784cc7651c4386b5bec6bbe5c51ecdeae03221290a601dea05d29b26b28a9c84a4fe0a46c1738f242063a2b0a0a150b464c74a4259dc9dade1e56db8df0fbab8cd2893e90945beed917f7a526a784155528ae7b27270a4866f0242ea2e19dd6a710e922234c51ddd2d84877e9a467e15ff55ea656f7c47212769f7d8325c453b2b1797d6b3868b14a65bac29f846bae9461a248c5c822ba2e88c0dcb07479ffd6a5d09988d594707500ffd9441e250de3dd9e05a393a092a73361e2d9bd3b3606cff279091728c45f1c9b20ace79842338a9023d3e24e68c9acd79d6a068f8e10d6fd12c65ec3a35554eadb4f08d40d3edc85b560f8d35373b29683cc3575f9689bfbb7d5122f3dcfe6b8df208ddb7a976a1f436fed6d35e8e729d26b8608e4e7abbd26265fc52eb67d3a4bd64b03aaa2c70582dfa88bc3b66fcadeafd4050704dab64f3a238c2373f9ff19765bcc7f45906b0ab3c30aa05f7459bb951783b175c142e391eb10befc6c233865a15b7034af2db97a1ae1aff772ed9d1ff607b35988fed59d45cc597f1ecf0ced6120e4412f6a9f01cb5f668249f263dc8fdaefc47bfe562ebfa044d0b0ada35ae9f09bd94ebbaaab82d71039805992a7fa01295e8b577bc4b49b709029fb87f4992c0d053f20ccf572023adba5e2276d0514139317527530ccc0deaaff45e4bea2c5d1c4472f716042b5c4770d5e8013b299ccb18ea20ba2847c25d3469e7d9d7f047833b9e0a18722fa18d87f51e71066482e651f9d7b0732a97dfd7891ef4c0655ffea65076416fcfe6882d2068af681c07fe53351c7025f68058c880494e42e1ec09c829a9dd4e7682d9c1eb8e723f4a0060bda5e96bcf4e6de5605fe9831b44fac9b53c02eb7cb75f0e8f832fbb3e2899b713873944f40f3754929d2f', 'local:operator', '{"state":"sent","status":204,"failure":null}', false, NULL, '[]');
INSERT INTO public.artifacts VALUES ('49ce301ed59943448bddd240c519e184', 'default', 'default', 's-1ccfec506b9c', '7e10b1f7-8ebb-4e8c-8383-d36442a92233', 'screenshot-1.png', false, 1616, 1798692968685, 'local:operator');
INSERT INTO public.audit_countersignatures VALUES (1, 'tjnDCWr7-MNAm_CcdyNmwISBe64MF8dmu39kXNKO8XgwKr5sJfU');
INSERT INTO public.audit_countersignatures VALUES (2, 'tjnDCWr7BMx3YcJrxEmOCzGozdZDbrTZFNK1zf7wxpNKLjofAQQ');
INSERT INTO public.audit_countersignatures VALUES (3, 'tjnDCWr7dt14VQu1eZZYkXZJU4eEIDZnCW8DubbujxWUY-vjq1o');
INSERT INTO public.audit_countersignatures VALUES (4, 'tjnDCWr7XHaHQ2Fl4hyauTx3RFlLIPjVz4KcYBi5tu04T47CG0U');
INSERT INTO public.audit_countersignatures VALUES (5, 'tjnDCWr71daPaFUo-56KqrdXXBx3GzXOZK1vJG2cPJuwT3QU424');
INSERT INTO public.audit_countersignatures VALUES (6, 'tjnDCWr70x4fRijjXhaKbRGr2a3yZdXMoU5-Q-3Ez37US16No34');
INSERT INTO public.audit_countersignatures VALUES (7, 'tjnDCWr7uED3QtKk13A7Qp7eLUV6HbIvT1ycl_PnbVFntB1E_go');
INSERT INTO public.audit_countersignatures VALUES (8, 'tjnDCWr7LC0ioNdGknOwevapQWAgYak0XsajdExmWP8lM_TWrEM');
INSERT INTO public.audit_countersignatures VALUES (9, 'tjnDCWr73t2PiRNtNKLiB2PQarTzOA5haLq07DFSC6QhHqdlCvo');
INSERT INTO public.audit_countersignatures VALUES (10, 'tjnDCWr7qRSbSGZZ_jWbG3C1Bth5PCVrTmD_HA2KlfUBpcijm5o');
INSERT INTO public.audit_countersignatures VALUES (11, 'tjnDCWr7MGHSUqs-9UYYMLNeDNyMkjbvMbjFIKvKB5e2BbYgoRw');
INSERT INTO public.audit_countersignatures VALUES (12, 'tjnDCWr7C0q8YyJ0HruDthvqt7CM8jjfPjv3vTfPR4qZ4Kf119Q');
INSERT INTO public.audit_countersignatures VALUES (13, 'tjnDCWr7z4XcBfGCuOCn76CurVt7m3Ij9yk-Gea5mzL841clw9s');
INSERT INTO public.audit_countersignatures VALUES (14, 'tjnDCWr7wMcLiCZ-KjIrCrVVIrJ3bHAvfgj_Vfr5LAqyqlpvaeI');
INSERT INTO public.audit_countersignatures VALUES (15, 'tjnDCWr7OXOBE9LKuWSKsnnciEwhEAedsQEpj5Wh3P9UOJ-vvng');
INSERT INTO public.audit_countersignatures VALUES (16, 'tjnDCWr71__5GLRtZqrxdWSLLXWef7UsV7HpBXrhey_Q5smJBAM');
INSERT INTO public.audit_countersignatures VALUES (17, 'tjnDCWr7hjA7VHognATtPZcTgjSGIEoR_qHm9JVMxvehvCf4ksw');
INSERT INTO public.audit_countersignatures VALUES (18, 'tjnDCWr7zDVJE6639bJU3fslgFfrR5LyT7yuTZ91sQNTXzkfWQI');
INSERT INTO public.audit_countersignatures VALUES (19, 'tjnDCWr7kQz2WhvVqWXWgvR1fDw5AuxSQKEzdwgi4OggRvXGR3s');
INSERT INTO public.audit_countersignatures VALUES (20, 'tjnDCWr7kvddmB8ehlUFqd8qx8GHnoAD1ahfIgE5ciWVDGJlaZ8');
INSERT INTO public.audit_countersignatures VALUES (21, 'tjnDCWr7vCQsZEojw8fr3-_jI4rTunCpFFRRFcFQbvNw1ZHvKW4');
INSERT INTO public.audit_countersignatures VALUES (22, 'tjnDCWr7xnIIZd9F5Xfg0EaeZZH7S_Rx0E3RCEzXaiGXXHIkXRE');
INSERT INTO public.audit_countersignatures VALUES (23, 'tjnDCWr7EKHyppDNQ7vBt4CdR3D8hBj9aE028qorKI1oGKYuGiU');
INSERT INTO public.audit_countersignatures VALUES (24, 'tjnDCWr7wg_F1GogXbxfoC32JltIH-1isWt3CgVdmJXJTZcYQHs');
INSERT INTO public.audit_countersignatures VALUES (25, 'tjnDCWr7HJNLJayEoSofDHPOLXYqeDMv8RWwdkv7C_7MNgdmnT8');
INSERT INTO public.audit_countersignatures VALUES (26, 'tjnDCWr77n-n9ApmqOg6jGZwHwiGs7IOzKuWCjPes8-f9dhcFM0');
INSERT INTO public.audit_countersignatures VALUES (27, 'tjnDCWr7ZNnGgu6YQoMt2r5OySZeaVEDp7y0PEu_ig_B71L2a40');
INSERT INTO public.audit_countersignatures VALUES (28, 'tjnDCWr7-j7snBt6o5kSojtPqDbF0R2Cm8Kt4XEYGEOQXoTtMq8');
INSERT INTO public.audit_countersignatures VALUES (29, 'tjnDCWr70id34GnvcAu4ODb4Xh6ei9boZE9pVQlWc7Dncyoqim4');
INSERT INTO public.audit_countersignatures VALUES (30, 'tjnDCWr7Et8K1g26gat_Ms_XfO_N1FRTaaiIlH-tqD9EGXBu6dc');
INSERT INTO public.audit_countersignatures VALUES (31, 'tjnDCWr7y8S8vHyjscVTvq59mIU2NWvSCtmh7vHODFJc-gDJyVk');
INSERT INTO public.audit_countersignatures VALUES (32, 'tjnDCWr7wQ9TDwbhayv3QsXoepyYT6UNK4yXWVCdd02UjUeYAY4');
INSERT INTO public.audit_countersignatures VALUES (33, 'tjnDCWr7ZtxH3_UBVQP_tJc8iYlaehLQ1BcguMivKTWGKz1zRF8');
INSERT INTO public.audit_countersignatures VALUES (34, 'tjnDCWr7fD_06KfEtzgptgAftac2vOXP3VjfjHBkijtK8CCDGQ8');
INSERT INTO public.audit_countersignatures VALUES (35, 'tjnDCWr7XFPh_yvdyTpIGmZsYkNVWgPgtgeNML2h_iTWgyeumyI');
INSERT INTO public.audit_countersignatures VALUES (36, 'tjnDCWr7_OKi5R5J_bne-OAawsGvPek1xrHRVFnVSXqsK89XF8Y');
INSERT INTO public.audit_countersignatures VALUES (37, 'tjnDCWr73XL4M_GRg6sup-M0Cb8wsRfcNv2_WVdihVBoL8AkquM');
INSERT INTO public.audit_countersignatures VALUES (38, 'tjnDCWr7JrpBF4W4YTzRQGQgNRWIK459Pf8YFPQD1731ZMUlRWM');
INSERT INTO public.audit_countersignatures VALUES (39, 'tjnDCWr7m-TUCRVUSzmy5C1CXELbL3ynGVbSQ-iIGm6PtJBQsyI');
INSERT INTO public.audit_countersignatures VALUES (40, 'tjnDCWr71JNkC_ND62ORKhU_hzxrv77Rs9htiYZFUt4Vj730Wi8');
INSERT INTO public.audit_ends VALUES (0, '', 41, 'tjnDCWr73C5iI-ZMO2u-l9TTFl25u8pclRhts0nYbW9l1qZPlYk', 'tjnDCWr72OdcWq5O3ISFpjU-2Hda6kaYOyVT3qkqm1U-yfnfGYw');
INSERT INTO public.audit_events VALUES (1, 1798692967920, 'gateway', 'started', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"version":"0.1.0"}', 'm5yIV6wg1l8F_0yLeK4Ga0VAKUEQyK9WofmuRMpnwUsKu85Lx_Q');
INSERT INTO public.audit_events VALUES (2, 1798692967990, 'persona', 'saved', 'east', 'default', NULL, NULL, NULL, 'local:operator', NULL, NULL, '{"server":"http://proxy.test:8080","description":"","has_username":false,"has_password":false}', 'm5yIV6wgeT4S1AdjhoZ3bavsENku50_7iaGAfsbqmvZ-EjXz5Hk');
INSERT INTO public.audit_events VALUES (3, 1798692967996, 'call', 'ok', 'personas.set', 'default', NULL, NULL, NULL, 'local:operator', NULL, NULL, '{"millis":8,"persona":"east"}', 'm5yIV6wgkeTvw5K_YDCGOhgl4isdXYg6fxbUHnDzp5O6npMAQOA');
INSERT INTO public.audit_events VALUES (4, 1798692968009, 'call', 'started', 'browser_create_session', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"effect":"moves","commands":[{"command":"navigate","params":{"url":"http://127.0.0.1:36033/"}}]}', 'm5yIV6wgopLPJeR9QPId3T2tKv_DpwkOkwv1v-WDpg1YzgWR1YE');
INSERT INTO public.audit_events VALUES (5, 1798692968050, 'session', 'opened', NULL, 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wg4Kied8a3jaHRMrJffBJ0mBMKUjBixTwC-x0RvQWOhkU');
INSERT INTO public.audit_events VALUES (6, 1798692968165, 'egress', 'allowed', '127.0.0.1:36033', 'default', 'default', 's-1ccfec506b9c', NULL, NULL, NULL, NULL, '{"reason":"egress.allow[0] (host \"127.0.0.1\", ports [36033])"}', 'm5yIV6wgOI8SMEcfiM21aHzSvo7Lsg7wbNXnzGABJuPz10ZbttQ');
INSERT INTO public.audit_events VALUES (7, 1798692968345, 'call', 'ok', 'browser_create_session', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"effect":"moves","millis":338,"commands":[{"command":"navigate","params":{"url":"http://127.0.0.1:36033/"}}],"page":"http://127.0.0.1:36033/"}', 'm5yIV6wgwHx0oAmuOrjjOx6dSGOOO_2741JlLOXwkoJ7YLhm_lo');
INSERT INTO public.audit_events VALUES (8, 1798692968350, 'call', 'started', 'browser_click', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"effect":"acts","commands":[{"command":"click","params":{"target":"button"}}]}', 'm5yIV6wgaKYigMK51FcNMPF5gt7Ter1gGPZ3Zc0QpLoPaOkqyHc');
INSERT INTO public.audit_events VALUES (9, 1798692968481, 'approval', 'pending', NULL, 'default', 'default', 's-1ccfec506b9c', 'a-1f3c5187aea8', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:36033","method":"POST","url":"http://127.0.0.1:36033/save"}', 'm5yIV6wgaYx4LpE6-Eno8X5gTzRiql_ilGpzTa9PpHwLzBLbOX0');
INSERT INTO public.audit_events VALUES (10, 1798692968497, 'call', 'approval_required', 'browser_click', 'default', 'default', 's-1ccfec506b9c', 'a-1f3c5187aea8', 'local:operator', NULL, NULL, '{"effect":"acts","millis":147,"commands":[{"command":"click","params":{"target":"button"}}],"page":"http://127.0.0.1:36033/"}', 'm5yIV6wgTTnii9KMgfTyonEqR8tHFeQyLG5QjNvHrSH5OKtp7q0');
INSERT INTO public.audit_events VALUES (11, 1798692968520, 'approval', 'approved', NULL, 'default', 'default', 's-1ccfec506b9c', 'a-1f3c5187aea8', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:36033","method":"POST","url":"http://127.0.0.1:36033/save","scope":"always","decided_by":"local:operator","comment":null}', 'm5yIV6wgjnENfunBfRrxIZrCQA9YJBcu9jrYKbtYZiJ5cIbTlSo');
INSERT INTO public.audit_events VALUES (12, 1798692968535, 'approval', 'executed', NULL, 'default', 'default', 's-1ccfec506b9c', 'a-1f3c5187aea8', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:36033","method":"POST","url":"http://127.0.0.1:36033/save"}', 'm5yIV6wgs4ly8AWMqxw6K0MVxM7q6yUOjPO-f3ChBp4G7txBG2o');
INSERT INTO public.audit_events VALUES (13, 1798692968537, 'rule', 'remembered', '127.0.0.1', 'default', 'default', NULL, 'a-1f3c5187aea8', NULL, NULL, NULL, '{"rule_id":"r-9cdc0c4e771d","rule":{"host":"127.0.0.1","ports":[36033],"methods":["POST"],"paths":["/save"],"exactPaths":true},"scope":"always","decided_by":"local:operator"}', 'm5yIV6wgiiQEDvM-TrbJiOb5cvyuBCC26qfbZM4AwUzaXpqtZYA');
INSERT INTO public.audit_events VALUES (14, 1798692968527, 'call', 'ok', 'approvals.approve', 'default', 'default', 's-1ccfec506b9c', 'a-1f3c5187aea8', 'local:operator', NULL, NULL, '{"millis":21}', 'm5yIV6wgLymLGeazGEPultADFdXWWNVxWFr1jFFf8VMqyyAg-i4');
INSERT INTO public.audit_events VALUES (15, 1798692968633, 'write', 'sent', 'POST', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"url":"http://127.0.0.1:36033/save","reason":"it was approved","count":1,"allowed_by":"approval","rule":{"host":"127.0.0.1","ports":[36033],"methods":["POST"],"paths":["/save"],"exactPaths":true},"outcome":{"state":"sent","status":204,"failure":null}}', 'm5yIV6wg9x21gDollZfeil7So5uuX-WetrWZkiY1yFrSOzZoeF8');
INSERT INTO public.audit_events VALUES (16, 1798692968648, 'call', 'ok', 'approvals.execute', 'default', 'default', 's-1ccfec506b9c', 'a-1f3c5187aea8', 'local:operator', NULL, NULL, '{"millis":114,"page":"http://127.0.0.1:36033/"}', 'm5yIV6wgCQu-_RT7Oq75fHBmKC4e1mmhzyDr9SGMdKDL97LYzeA');
INSERT INTO public.audit_events VALUES (17, 1798692968685, 'call', 'ok', 'browser_take_screenshot', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"effect":"reads","millis":27,"commands":[{"command":"screenshot","params":{"save":true}}],"page":"http://127.0.0.1:36033/"}', 'm5yIV6wgm59NV4R7kYBpHnijk4mN5UO-Ql3PAJ4nBuUYsPjDxEo');
INSERT INTO public.audit_events VALUES (18, 1798692968893, 'profile', 'saved', 'shop', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wgGcD9Kf9np7ggAOF0cOwaQK-kKxA374LJVeTVLilLaMU');
INSERT INTO public.audit_events VALUES (19, 1798692968900, 'call', 'ok', 'browser_save_auth_profile', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"millis":209,"profile":"shop"}', 'm5yIV6wgE9B7MVhedaPRIcyrJSox5cTIRtELewuPP0qewSzX2gY');
INSERT INTO public.audit_events VALUES (20, 1798692969106, 'session', 'saved', NULL, 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wgOlo5fOuEgg_XNbkUSANn6J3nltIvq2sPv-gSWbB8woo');
INSERT INTO public.audit_events VALUES (21, 1798692969118, 'share', 'created', NULL, 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"share_id":"ab40909136e04595a63371b0d5c2a5e3","expires_at":"2026-12-31T05:56:09.118Z"}', 'm5yIV6wgxFxetTHY3X2zyWvEEOfSSbHscVjrFpmos6EuZZlsqo4');
INSERT INTO public.audit_events VALUES (22, 1798692969127, 'job', 'queued', NULL, 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"job_id":"a2999f9d507b4f7c9a917963e836dda2","schedule_id":null}', 'm5yIV6wgMQnmSsPd1YvzVh-SL6qKjSuBNTzaTgLixoJIcP9jMj0');
INSERT INTO public.audit_events VALUES (23, 1798692969113, 'call', 'ok', 'browser_save_auth_state', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"millis":206,"name":"cart"}', 'm5yIV6wgTqlvydkElkbFC4U7UN1fdF8l4TEMhK6oZBvSC9m3R8c');
INSERT INTO public.audit_events VALUES (24, 1798692969122, 'call', 'ok', 'shares.create', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"millis":5}', 'm5yIV6wgy-fvL3dNURYLVSs5XFzPAl2Z-fFIXSFlfXDGsBRQVYI');
INSERT INTO public.audit_events VALUES (25, 1798692969141, 'job', 'running', NULL, 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"job_id":"a2999f9d507b4f7c9a917963e836dda2","schedule_id":null}', 'm5yIV6wgYr0jVdh97HFKS7njYa44lH0WDTro5vf5GFMhpQqegAc');
INSERT INTO public.audit_events VALUES (26, 1798692969130, 'call', 'ok', 'jobs.queue', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"millis":5}', 'm5yIV6wg0u4yajH2Jf3xslVuvz2XJxGmEPK4QxOytyp4XRIZcBk');
INSERT INTO public.audit_events VALUES (27, 1798692969137, 'call', 'ok', 'jobs.get', 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"millis":3}', 'm5yIV6wgQMdJe7iGDMx3iDz-cyG6u4WSHH4O52TTA75F_7vy9Ww');
INSERT INTO public.audit_events VALUES (28, 1798692969147, 'call', 'started', 'agent.start', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"model":"openai gpt-5.4-mini"}', 'm5yIV6wgsK32AIQCSpetumFqqM_boekPQqXHH5GWTBt362FDoMg');
INSERT INTO public.audit_events VALUES (29, 1798692969154, 'call', 'ok', 'agent.start', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"millis":7,"model":"openai gpt-5.4-mini"}', 'm5yIV6wgCx9niFe8s1PheS9TCE0m9CbqQ3mSNi1Bnssa5jgKGSg');
INSERT INTO public.audit_events VALUES (30, 1798692969154, 'call', 'started', 'agent.step', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"model":"openai gpt-5.4-mini"}', 'm5yIV6wgyb5beT67IQk5G5PKvKDUY3ffr7J9dIA7ujuBK9iUsdY');
INSERT INTO public.audit_events VALUES (31, 1798692969156, 'call', 'ok', 'agent.step', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"millis":2,"model":"openai gpt-5.4-mini"}', 'm5yIV6wgimbQZJPC1FR5d_xi337-FOOuJIjP04P_YU3eLdP8Om0');
INSERT INTO public.audit_events VALUES (32, 1798692969160, 'call', 'ok', 'browser_get_session', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"millis":3}', 'm5yIV6wg_i2wm_gSlhWY0SgeOjzv3__cMCi_4X3vXX9gWUc53QY');
INSERT INTO public.audit_events VALUES (33, 1798692969207, 'job', 'failed', NULL, 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"job_id":"a2999f9d507b4f7c9a917963e836dda2","schedule_id":null}', 'm5yIV6wgA2xyiXZlgiIT36WowSV8dFmrULlYfj7a0kTjiLxBhMg');
INSERT INTO public.audit_events VALUES (34, 1798692969174, 'call', 'ok', 'browser_snapshot', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"effect":"reads","millis":13,"commands":[{"command":"snapshot","params":{}}],"page":"http://127.0.0.1:36033/"}', 'm5yIV6wgx8nv5Wy9E7TA2-1M6J4sVOlvKfhlnQwXgkEavHzb4Zw');
INSERT INTO public.audit_events VALUES (35, 1798692969252, 'schedule', 'created', NULL, 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"schedule_id":"c68a6f05d32c423ea0f782d0921c35e7"}', 'm5yIV6wgUkYX8Q9vBhWhO24tKW1NXMq01URds7wG_va6gicKz-8');
INSERT INTO public.audit_events VALUES (36, 1798692969256, 'call', 'ok', 'crons.create', 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"millis":6}', 'm5yIV6wgSfX-BLY5bd0TwwsjL7uzdQjxkfgnMlkAkbrST12Ob5I');
INSERT INTO public.audit_events VALUES (37, 1798692969261, 'call', 'started', 'browser_close', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wghchRikLWoa2lg2TVXsrZ1uHXxyw6-n94mw6eqECOvxA');
INSERT INTO public.audit_events VALUES (38, 1798692969383, 'session', 'closed', NULL, 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"reason":"a caller closed it"}', 'm5yIV6wgWk6BK8wFzkU0v4rvjfT4MZt1MmPWeIU-lVkxwnbf1zo');
INSERT INTO public.audit_events VALUES (39, 1798692969393, 'call', 'ok', 'browser_close', 'default', 'default', 's-1ccfec506b9c', NULL, 'local:operator', NULL, NULL, '{"millis":131}', 'm5yIV6wgnq8vWUE0PWQ_CPQN7iFCyHoxWvSENtoATMXY5HLU0mc');
INSERT INTO public.audit_events VALUES (40, 1798692968576, 'egress', 'allowed', '127.0.0.1:36033', 'default', 'default', 's-1ccfec506b9c', NULL, NULL, NULL, NULL, '{"reason":"egress.allow[0] (host \"127.0.0.1\", ports [36033])","count":1}', 'm5yIV6wggHw5LboFIkxt6dhvtL6uR7p1TCJU_mkKUA8Q7gDcgRw');
INSERT INTO public.audit_events VALUES (41, 1798692969733, 'keys', 'rotated', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"records":14,"files":1,"events":40,"left":0}', 'tjnDCWr73C5iI-ZMO2u-l9TTFl25u8pclRhts0nYbW9l1qZPlYk');
INSERT INTO public.jobs VALUES ('a2999f9d507b4f7c9a917963e836dda2', 'default', 'default', 's-1ccfec506b9c', NULL, 'failed', NULL, false, '13f3ab31aff04bb08fb3e930b6cb7f0f', 2, 1798692969209, 1798692969124, 1798692969207, '\xb639c3096afbf9e6c4ddb77ac3d09827c19b4afcb04144faad17e45eb56b775d3bfc4ae840ebbd793eee4dd5304aedd6253a368384e032895d6954a8a35b52a8d6c41729b57cb6fd208fe5354be5b9df177ebf39c901d8f149869f76994ec770f6ed14954de795138c0c1772687a45ec458a77a790df3ef78f11ae667f54e875a54434443b6185d7f6d74c06de208dbe0389c6964a487fd9460a8d9df9807b8a2952b1ff907220d84636b58f5a455af856133bc1cecc8589a8ca27d561f338a5b32ae27e7fe60f1fe82f621ccadb35fd331e5e39a5b36dbf47ab36db3b81004ffb2f54a245a2e00dcacd6137d666f1bee4dd7e0d02cc1da8f16373e7eedbc408155d7e56a8e0762eab33255dc7b0416d1a1274a13d353e3ae5efab90d04a2a690b56e4a77c1b3a3a4cd4d26e1e2f4db7f13e7218473c0cbaef90f6f06393579d9c89459515a8a52d7f5e176aa57eee80e5a56565fc46c5165fcef09f7464aef1001d7940f02bce3d447fff98ccf27ee08b841d3f60fb2e9463127ee3891f8428b0f05e752faf4edf76258f131a99aefb696e528b7b2884a8320dfa153bf26e47f91477e6d67a3cc3b529551ca9518ac88eef97f31c10c83d2d2027830d1bd211d932fe76d124c1a1e8c68a85473ff89373aa7cafefd13a7dd8b252c0932bdcf22cc10aee867255ea34bbf729c90715eb1876dde7769d46086badcf262ebdf5fb7eab84f789406b171825bf96401832224ba05d02102cf5d99ecfdeb6e18f72c957d8e54ba8c514f08b4bf9f8e6f52c01fb39893f54ea3ad76f2747bd36f91da98a1afcc8ea2285d8230b2c7c9ebd412a3b0d5311256cd0058fdeb2324e23c7d345de0bf81dd6ac166258a3ff243af4d7296d963208c9068421e43624c4abce9f424586bef14a0dcfe442dfdd3718f240f1ad625cda0ede61bc03a245477d03c30f405de9b07b6d6b738bf1e30f8082f9b3cded1af8fa57', '\xb639c3096afb339a78313b9e9cec9d9c62f7974f94ca8ccba0871dfa06876293d1d9e06ce41497227584fa279def82e5eb477ab75da5e43d2541f89a51ce7643cb564e75084e9c561a9ae53dc0ca458bbfe570784e6bebe022253f52c123e1fd87d4fa2fd5d6f3e7c3724cfbca37f8ef699a523e4d796f5dcd3c8a7fb9bc1ceec52b7847dac09ba3c315fbcc3d1c60d206bde53dce7eb062db418bdf7563a38cd14e0e2f0d48d5bdcb8f50c95dbe6311c0a5267e0a253cb636834cf49ad0e8b1bd672b16ba811c17cc76ababb10c34360ee2555826d5cdcecbf57819cd11198099cdcaf35d692861334fc8d97d30f8506af2a58e46184767c1db13fa0444182569b7acd89989a29e79b41dfe51151aba9607770d849b71d00768f87049ed7bf3d5dd3fc41b57455cdc20315f0fef7158d676a41270693dceb60e26f6818b445b1da4c065e15633a070b7ce618febfcd2545a553c4dab3db33dfa727f7ebf4ae6d8b41f7fb6f6bb75f1fbc4b44a0aff3ecdad759b69492efb2395b061ee4df81df3deaa7f6ba072d3a24610d335305808fce622961bb4b93ebb2eaf96cec5c2a5e55637dcb8a1ba2c5811a48700c599b345e5f7605a35b22c67a356744388bf061106b233829ab4173edc42d12874d4969726b91a4617c2489ae887fc2260100c7b4eb290fc1a041b5c80ae53b747a7f01e2b0645e7a9bdabb21f08f42bd9bb7e5a0265ab7ad647cb341b513c0d1cae30312a851e9120cbd8fce2b2f0566fe9a586f16c560c9d4471d617c48df199b9792793a31ccb416dd95035a3b840db70c235f9db9fe9b38c6d0de4a0cfc4c8c8fff8651371d9b7f396bbf032a65d112152061713db7d9298d4fe9ba4affd0e6d730640180469b6a9c7ef29daef8cfb9fd27dc66355636abbe053d6d05d08587021ba02b95f3fde6ddab6e3cc98689ada623b88cf16330b9032b479fb757e791fa3aee2c922baefe444070bafe1023d4616b9a04c243e85ca1320934fc2ee1cef49321c6caf25db55b23579a9d67135e561820101bd5b51ef5759a91bf76e5c48edd6ca65290e33c3239b207d7025b2d5ad3ddf7496571417c2a00139a00f002fb86ae5e78d74fa152fa4911c750170f1f6dcc2781c0b1df59b24a03cb54b069d5b67cfa99ad78eb478d7a1ca5ac0d66aa9a3b26ffddc03ba863ddaa457c8facb52ee887fc72b0e963eaafce1a7afa416b4c22ad57028071965edbc6a2c6b2ba6707019d0888e76de400fdfdf29d553a2628a3342390044a6565b8ece8f97f45e4dc71880e58cb564c8e6f5d542b89e25213003d9b704ba42bfd9d223a3557236aa53861d7be3b73248a184f23ee8a61dc3385cc7b745f648c7f48122103c8ae9bd11c4fa3d2e380252f310347becbb79bfc628f884bfaadbd1537c33ba559126abd353975346e4f1431cf64ecac47be8cb7880fffedde1903831557396a2a6f3e7181a0d6a8cd6da32cc36890551251d69b4cd1f5a369ff2c76709753f23c6f4d33f09ec573ce7ee583e5bd9adacc4d8da27f4faa24cdebcccaf5a12b90b6d0f1cfc81ecb30bdd62b597efffb3c686ab228f5bad23d9da3d824087171fc79223845e5bca975e20344a0c5e15f9aff34bfe70cae02d050c05601bd37876a6dc272a8c141ebd78538945fa35b91794b57dc17d912083da75d7c32c6aa2fcede60c4245447f15c561f7f44934231af255e9bc2a4fdbef68d4ef941f213e5149b22326025fe3e7a506af6e38fbdc94b980ee22b7', 'local:operator');
INSERT INTO public.remembered_rules VALUES ('r-9cdc0c4e771d', 'default', 'default', NULL, NULL, '{"host":"127.0.0.1","ports":[36033],"methods":["POST"],"paths":["/save"],"exactPaths":true}', 'a-1f3c5187aea8', 'local:operator', 1798692968537);
INSERT INTO public.reports VALUES ('cleanup', '{"ran_at":"2026-12-31T04:56:07.978Z","removed":{"artifacts":0,"uploads":0,"approvals":0,"sessions":0,"events":0},"audit_flaw":null}');
INSERT INTO public.schedules VALUES ('c68a6f05d32c423ea0f782d0921c35e7', 'default', 'default', 1798772400000, 0, 1, 1798692969251, '\xb639c3096afbe4fea6618060de4c8bb793a0258757aa7d8138fcc96a861c954742d3c6eecc552fc4723d5b0a118c333d4b3b2e1b26ba2a0d5a604c2cf74c36630ebed8e818edca66876baf8675bec4a3f5c2875147719c11f4bd5d85fa148dc64845001b2dd05755a8de6d2a8248203f8ef20d4fa8e24c7b9f33efccde7d91e11bdae3aa7468a89252073a23d9bb6cdae3e07466c898669b28b87126436203a17f9706e756790e1a624723bfaccec75101eb9e6bd063914bfca5b44c39f11d57f017579e68dcc8d0b16f5692267af964ad5c2f72f9deb7bec9816df9fc6d0db51a566f3c1984ae73a5c0bf6cfc195d1e3f8d9bfcee95bda3059517fe9942764c293afdcc530fccf139925cc8724096c2515c59f247e6cb674192ffae297bdcc789097a370e0b171839589a52d0106d03e680f4d7b8c0130ca6978b2b9d4f3c352d8bf5bac1827630474987c2898e99371a878e5e9e0a85dc1b38a1edbbc6ac5e2550154ed008ab3a8290034bba0d9c36039d77786f2d910a2ff4005b3f4219064ba9559479eb508c50ce6261eb28ebc577ff8e6dda7c65880a96152d94ca5d95d092f607b6bfe56343ee4a4cf0ac86b80b7c55a22fdae891e4f414c4602078c240ca920dce36545b2da716e081443f95d2b2048130fbc6a1b4bc827e28b8de3f1c8d4724ce646e61d3d29ada0ec723dbe971f11355eba7b4ade7a0c158449c5df8faf5f19cf75848b334479b0bdd213e973044508fec8609dc1427c9987c85731b203172ca0f7669bb10fa41d56675ef0c781242075d5a0408181444', 1798692969251);
INSERT INTO public.sessions VALUES ('s-1ccfec506b9c', 1798692968022, 'default', 'default', 'sample', 1798696568022, '13f3ab31aff04bb08fb3e930b6cb7f0f', 'closed', 'a caller closed it', 1798692969383, 'local:operator');
INSERT INTO public.shares VALUES ('ab40909136e04595a63371b0d5c2a5e3', 'default', 'default', 's-1ccfec506b9c', 1798692968022, 'local:operator', 1798692969118, 1798696569118, NULL);
INSERT INTO public.steps VALUES ('default', 's-1ccfec506b9c', 1798692968022, 2, '7e10b1f7-8ebb-4e8c-8383-d36442a92233', 2, 1798692968488, 4017, '\xb639c3096afb28981edb88d559924bfe24cdba5f2a00c4ebbed064ab9279d3214bd4767f0d2663d061908496f917cb191fbd9f69a1224c4d4c7e323c4876471cf150af8dde3f022ef34ca38c72c19fa06b412bc89a9100bb30aef4b39b0a9456f5441cb4af0407fb39fb987c9972f569411c993b5e6d96c84ab743550af91ebba449861dd55685fc0318ff307bf9c0fa9759bf54e97ee43992e558d3cd3e400cb2887545cfd2f50bae002df20b9efcc9c558057a0ba450f285c243ae609dca05a3e656af4b1bfb7a798c28454d1a4e787cab371444888cb4ab1c87b217e8195da9bb167f2c57e7a661a9e1cbadd8d9b6e39ae7049ba65a70020fb19d5569f7b0a29f523448e90e861af3c6e1d78b52c6b8e2c8f26d2896422965904ae410530efe6ea6d8707b5cf64a6a72175f776ca0b1647699b0f7e7916e83332f5f6f85d6b5fef8a093e56bf146541df1b816e402f519b0ec7dd391daf92d56346ab54d361ac389bdd3556c88d1a9fa21b57eb62e947942bc19fa571e0db1a153fbb9c99fd547455386fdf301d1ff4236c832ac5fc60956dcefbb73203121bd41068abfdf9a1c58f8e919193b15489d8358b6746dd3e22a31c2c3859e862f1067e35b1a50adaceb848ab6e7b870cfab8b45faf0dd59862e221d3676359cc709cad79896e397642fb88d6ef28f2c3726c99fbe8a4dc74a05f10ca098bfa4b2b3bb24e0ec8210b9ba911ac0ec09a9c2687cdaa1025187cfd6bdf4a3188a203c4f6f211bfd93b251f646fd9962fe4c06447e29cfa15202d55fac441e223e67d1a9de486eaac253b8107dd7330096eeb80e3d8f849667090b0ff78cd50ea084ba1084c82ae31b84646fb9d09f7f91d2b0159a7f1e9fedc342b0bbd2e15119b6b6d8099df25e98b7196a0bf49466087b722eeec96a66a3', '\xb639c3096afb265ec07c1134a354c9d7ba4751e428de1afdf8a848d15bff2db76079b844d87f21f566650d27f1258c58ed62aeccdb41758b598476abc2379e0c9beb20aea4def0239026d810fefa80ab5fbcd369be03d24a5c46de2acc84b51f3f2a37f3f651c6545937b10b8a084101c46f83d4a7562825456fe61b620a30e9ab6d31507b92109b941c81d0c5d069f160c9d916f0020b5c2c2c4e5cd8f63cf156cb514356c7cdac8d04e4808baf5a2bd7ce501f621384513f469600f8f6c06181a3acecb7bf5ae11b8d8327425946e3321ca6f2de2cb9e874cddedb682b45c735bf4274929b5efc706021fbce1d32a72e79f6aa98c268a0626c9eb15ffa3014f4ba110542372b7c7bb6f90e1c3091eadcd7318561294a71d9b9acadfd5defea3c46d8012a890445d83de86461603ec835ba7f7fb6dd56c22bd0a5f530a9fa07e077dceb5c71f099f63af5cd4bddc4ddb531f18c27bb39a75b4b15822926a1d74145cc87f4789849cf51142064086a302fe47ca6722719f67047bcc3d60d681f1a34dd297a7d2f1b3a1d53306e37d0796c8e27b109184f383d310fa6222a64ac23257e8e689f03af9c53ec493bbdc3b281600fb129c0c7595a74ebd0e79e198703fa31b1cf389bf86fe877e83bdd8a5e1d7493ce56d4e5d31b13409ef3b441db6324ed6367d858655ae3f404b2d6e6586dd38467c79c0b1a8360052c9fd31e8f0e5c29fa4bef7d3ecbb082acfd28a7ea6d6083492ab88a0699bda41117695506a7042ee9724c3f3aba7708ca9d17fe108e6fde6401ce645f52adba51caba1e7130327051d28cda69e91f190aa59aaf79622458d9acfa790a523c277514f2e4842f3da982bea0cce3646c3f7e21c7cda74d82c55e90cc9b2522ec4b1fe97ad765b52c99aaa00080bf441a99f686fed936b7a44c8b7d65736337a1c649e7b288d64e6ed4d7d6c05be799a37228c0dfaede276e8c97e09472917b328a1ee9a2c11ef76597c675ac3c8201ccbd4afeca30efd2e53e9903bac60f6b83a748fd59b9efe0f0147c2a96aa3921f71ce033b741521cc72a4b9340e84b43afa5c704badb6b09b20522e6f3a0e74ea231e5f7750754c157454b52e56ebfe669bb75239fe41d082b7693ec39f3b2cb33931fb332c8248e624d69b6aadf05b45b57e2752ff4b0e49ee819cd112ca1dc92644870c9c3bb3d689a82462112774626d6ff9af58577e2dca98feea9fb692645ce6ff0f81ce480c3dd828548a800d38ea37f447bc5dbf9cc017c64bf3132693bafdf319edd4b47d8c977b81cfcbdf16422779c71f3c9aa9d150212160caf5e549b3cb73d4cc8e92a6f8856cc8e778f3b4d587344a1c93918f51cf891312bd7bdc63732544fc1a0a012faf5c61a6f2bedf1e590440d1e33b023155f62a1dd643219770d19a5ddcc24f7755e7dda8cee26c332bdebdabcc5fad73b3131b0dedfb1d748854f88fe1f0d2ef317aafd7b793cd809a1cc43fc1f4b4be1126ba4e578c15dedf6460761fdd02cb39bd086a0115a9ce00008cdf089821ac05e3cd028e2368b2d396f6cd59abb244df6273b0d10811cdc1dfd558dc9ebd1395efb41174503041353b4a4e773e268fa21662288685335c4e0e2a5ad92893dc71584caa302aeb756431cf5267cbaef921d38a2554b9e0945e7d7b6c8951868938d6b4ac94e580925e2eac0c02dd91faef9562c2daeb06f5e8057e1066aa67d565748dc68c0512fe654de5868d14d700bb1b8f5d627c9bfb846f9ce853488b0752844df8756efd86393c06a7c5eb8d37e52b9ca45e58f2cb420b2b2797368b9052bcc96e93687328ef63014ac165e69183f7529f295a62d96d9459fd915b8cb72ad19324edf7f79daaed0c51fe3d67370b93edb690eea1914e5116c986619fa2ee89d653e38feb409ee6f32967d1924d10c3300ca58d233eb25ac4fa97e8ebd48896a749264ba7a25e1fbb8ff27e11ee3c59ee5f7832315043c3256c1109a9ff970eee01b69db0d275539947111c27c8c27c6aba6e60634dabecd8797f6a18727b0dcc220155691054144884f376ac0d9944608a82f332322f517ced0a54a3faaa51fa8e2a6f2051676cbf172f9bb3124bfcc7fc61eb48d76f3da6016fc85dad4d20e1740a7813f61b3a1b7fe12c695446d384241bc32edbe2061169dd22075ea39af7ef0cec5fadc1d08a4ceb96433cb1433b606b8e69d7fbc0e489a81fa9209de5882469f533536e71cbf0d985944152ace6b1410fa72482f4d8df20e9680a8752d775454b76cbe36849fff5e69fc29930145df674f4294c295c892f3019f5392ddea6bb5f2ccf74f52e6ad5f295a3697ec19bf7e0bfb459c4d4e638da4e6df5328aa099ed1b2961fba198331ef73e1d4553de006c1fd8b55853fe7f4ed7664dc29cd155de237069c58876db67af3f9f8038b44a52af96b60', '\xb639c3096afbb5f96e994ba56249c90d4f79fa441a9cadd7118b67bb315528ef69e69e13efd68170e4afdef3a6e554056fae213c84491cd0a4645c40946b002c97ad9a038700aaff23fcad3b39cfb02e17712fb208b51137afffb43dcd23e1197c6119d149a960dfa0e2b28f53f8f8f9f787a2c0bcb905321349f3dd5f3245a1d03bbd6e60f35dd8d0106e78f1ef58bfd0ccf0e6c7f708490fe7a1f3c6129c658f6c11b64377bfd46de69a8192dc90807cacb0610a975430b5bb30e52bfebb02a3e61aba44d5dca193f5b1bd11e282a662f85099248054111bc0e7c94ae489058269e7b59ff6acb7bb674b5ecc1733482695fb02aae471698f5d4b6ff20b3cda04624451ab6331a6a6e003aa97dcd3e08aa9b3c95ac3b5c2e0e4df0ce604c35baa3dd3051df58e8c3330a906d13d6b798873e4908ee64aad7d5588f8a4c80ec986f10f8c4e8c53d9f0b73113baa931d673d51db3214fb5e7620f587e8721088fa9513391c492cea251d7d176a54f58ebbf5efbf22888e56cea1dfdbd65eb97c98b0fdfe42b1df589b4cf7d561956228d0106be10ac41d3a33f4dd57821c821e6d93c514a5cda53db6ecb073893836b4ebded779ef4dcd87b0f0b5f72292caeee573d8487de0f96fd7ec70e8e4881dc300add3760eb40fa2c8fc9676ec1ef6696a351ce4e31218c50ab890b59bfb66ab8d61ba1ab522c0a9296e20db68063dfe2a4cdd3225a3e7665cdee9a2aed554126c66a837ac13d86e51ae68ff59a9ac8e78b4e5d11dd29b0ebbd3f67cdd9eb693c12661b6883f3a8db6c4f576a54510f7c126e80302da53da8fb9e4cc80a00db97bcb36a7abd985659c02f188a5d7c89058a8c9dd7a1beaaf235787761819a12aa0889991ee05a4406627f08acb5d5b5e76d905d263417f659ed7097a11b7234d52cefd6edc41d7620b26ca977284a0a851eeba971a16f5f67df46844292f12f5ae4a1d5fb8aa2c5ea7cbc2db7fbc49867f0b841cc3e2d5ce60f586d5e2077382475c6a03dfab1dea799b69ccf57cdc614f773fde57bd473e8d718efe34c8aefd00180070c930459a97bf55682c184a762381d4768f94fbed1010153012b2517d74702f00ca1505f4ca64376e8df453f29351049d4320d67959e6a33bde822643ed6ac2482003ab6fed0f4c319f2e12eed26d4288ae8f7f9c478938c8f52559cccb3cfb2dbb94e7e67688c695caae38c953ec47ab913fc93fc4fd0fa77e89bcc4584b52dee66152273468e3e60379d500e734a647381f6dacfeb9acbce00b4085645de88cbbcbc2b2f7eac62fce0a6a782d56a8b55bece7baaff7a7f5320dc227056e4f0d68517504bd81cba8bb606a332ab95bb960eefb821fc9dacfd49056673b34affb8d932f1dc0ad6d705d2970ba0812836ed4830cbae7acd32beebde322277e0ce7084caa03be3ed06692d9689ecd9db58467ba0535e7e17ff909b209bb6a83299f9ecddb49c93a35d05721205011f5b807dff833ac894bbe12320a29c57ab64d94d45b5d3a86eda9fe1ea8e510e7c8b4dd0ed1610c56a4c4e9d840585b3ead3ad3d0ae81754abc5d7f7654da679be713e8145c43844b9abc3a45b129612382c6fb2de2a97a41a435637005a6f7db4fe5e175d6f51b04e2a759306acda0d938df57048ed0df88dbce3e1836e63b79a919b412a05ebf6a0f66df09a690b363466f490a933d9c71a128a5c4fd66f9b34bcd239c93e862cc73253dfe1b45d7268a78ff3de8ebbc95e01c15675fa4789ef61f5a2f2c56fccaf4db61e4c36de8150c6237fc96fb51d3a110cf001888c1a8e9de6ef6fa729ed0dd6bcd3714d3627a6aaccfd28837a370c15d4cf3b374151396c09ceb1158341572aabc7e22af8b5b522532a1930ab61c6bd4b630e1f0f73f5c3d78c7c9b018be3c34be7b79bed84f4cef3f8ac89c531d566297607ebebaf7b47a31df4cde3b38e81fa521eee05869a31bc1db70ed6d42f21ada1143173f77209dfa60556e7df47d835178c6db93d788cb149f3dfca4ec7c037a8adf0438eba0299b1df153ed3f2c865ae1d58c94611c34c7750f514771310756c046ec8e74a40a13318aff70cdd69fb2d05776a52ecb1d2fa66289b07b8f1ef74f78c717bf1528c6e0dd9203996164bc4c6e43edbd07b1ed0249db6757f43f76d2061f0dd21a7fb80386af312a8883727a8bf8974df5ba7bccc0990260129899b45e18cf305e3e449759853a0ee001135e274ab5ab67555d4ffe0f5945eaa4597764bf7597aeb2a20840b0a75731caa53d29bdf2c1d37b8d9cedad92c304ddf7231f65110e533563f5772fb22d1f41c41108bf69ddfa8f06bd44cd72e08091b61066a80ce96cf516bd62c94bc379f27a54256de82e6364f70723178846c0436e64742a44cb9f2cb4bb12590fb36f9939fd7084c548e7562f80bf6a0762aa837f1a2648062f1ca8e6fdd0717ae2a76');
INSERT INTO public.steps VALUES ('default', 's-1ccfec506b9c', 1798692968022, 3, '7e10b1f7-8ebb-4e8c-8383-d36442a92233', 3, 1798692968644, 3753, '\xb639c3096afb5fcc2b029d38d8d7c8c1eaac57f5e1d7b71110abbba611b29256e845605dc1efee5f8727878adeeefa9a8d527fab8bfeca9a87c67dee7d3d525d570bc5dbd00c571def7956acff6134fba00e74d3eae7f13273237e2076d4290c7375995b939564cfeb8a68e90fd1b858c13d8a3be9e504730135b54244bf373e40fbf982fe2656ba3cd98254d80d90ff19deea18bc0c46ba4a6b22781cc25f0349c177f2c3e8d3ee896659d52e2f2ad2dae2016fc37246e25ba48ef1e112c621d155e51969466a0cbd10394c2a704184c3887aa970e4d2fc7d9900ea138f7061bf9e2d12b49a49704cc0b8a3ccb625e47f9a98fbc59d4485c78ec9d5a85fd37a8584b399ae6a79c711bec8311e5b43733cdab451d74a028814ba3f6def072543755a9935709e1042ddeea4e9f1738e2f30cb4c481b979bff1e2cc3204909544f445a81b39d986854b9b77c205afb4b06eb129c6417f40c44b6b58fbbe490b538f7077c1742211dc8ddcbb3b14a3d90088bc7c47758d477c408e1ea', '\xb639c3096afbd05e934a483fe9f39fdad2c3b35d789d2bf7f4e4793964ed6d0a3a1c68db284dd17f35562b3e0a947f2019665877932b1724a51a1cac1611e3ff529c4eef4fe0bdff7949b977d7b8413f870b83f9f1e0137600f3c324a3269e774397b238adfba9c4e92fdec083b803ab6ee727897d01582d8ffd5f097afdcc44c982618662c71b848add6ecda99e25fd74ec4c1c426cf6e416b37145ae141752668964e3eb3173594163a72aca0f501d21eb675eb44f68b3cbe00c35f2dda33ab13cae0a8b790f9c9659aa18dfb9b10898cada2c9e572d2ab9a4f45e35fe044e82d17656665bd81af534d4635deef1005c5784cb13e1d743c8a32033a6f25677ede30d78bdbac2d3a50ca479dbfc2b551e18deb2b066cceb43a7397f4805fd88c78717a4e8093bef8d166a41ba50570b857317817cd6cb56d25b54d584349c50e940581a0392e326e5a78f3ea2299c63ef99d2f8ff94e7f384f4f62526a51364098a1e137976621e2a481ca12c0c988bc47baf90169dc47a00f588b980879cd51d66bcb131a2778ea7e823ff287e4b9438016123ed3ee4f8a64e9e2f89c153e07f7dec5d522a4040d481a56199d364ecdd29c57afa88c25b51366f9e8c0665f329a7a83087a983f620bdec9b0e2da5c7b8598d3b18b30914b027c8ff800f883060fd2b2d1f0da0b83371c3c25c9ff90ec1cc44435ef0423179019452a494d59a3648a5494fdf953d1ccaec5266994a2e806bc497789de8ba52bf69068c41d0588b83212b1e03abea94ce875f81ce4b57c7814fb65afe3cbe61f943511df7c65b4b9f78d401bff6ffdbd803e936b80792b0a33d8dace64f57536dd0985e3f89c5e870d3cb819fb2c761befd97079b77475d44dee627bdbd97ffe88a26998ab819a9a5f1a6ae19264326978f8be2fd1bbb68b1beab908f738b493a49a20996435a55aefd5abaee035a6a61c5830dda389a126bcedbc2ea5da474c060789392f69794bedc564dbbcedb4191ef70c140277cfcb6384f06bb7e2de48fd4e88443e16bf788587f492f491b9d3e05db9ba3dc491e4e9aba3467b7e87f4b3c42c675a27447b2ab845d8a1a6bf5057aab5db117cbf8852b69e93147e44d47237656c71533feec5c02e1742687f2101ee473b32e2fd27489e65ebc7d7565b7acdaedd85e878883dfdc0219d953bf7daddcfc143990ca46c3f18bd1830025bccb741a29a68a95692f5c83cf5ce5c63d25001fac981d0e455e127df7f7798faebbfb9eae366713e8d6bbc4ca106d6640cca9e88066eb20aa2f8347a347189f57abe20a2dda2e12ceb0bd8fb2d368ae9f8ebc33b49420296f6c0755defe982c386602d4b7d934b64b0aefced5e158f9d3c7d8770b3d0085cfc082e3a24a6647e7bfeec2eef8de62fda50f984ed0e94334945e812a472768f9f0384b738924e11e49927778e35e746f3405b15feb68e2d7b87e5ffd173975624ae27ebb8dcaf7d76ef3ff9343c84348991f1324ba3e26afb7b67b3f0bf69325312630db2a100f354821fe7adc119fdb717fae37192f020e8849a6d52b71331b285f799703adb9c491d7b2718c0ca725a9247e520a4b5cf2ed83e49309356a58277d31401b65c64137eb2aaab865c26de8c3d15eb5b4b0a4a197e369a0fd6c3e451b54e003eae7b2380d6e4c83fa86f1a59667e0b7109f6b0c003fc5cff0ffc2026b20f9d91d7c0241d094d1bd6bcc799eb98837dbf47f026b8ba54782226ad76f9721d3ca43ab8bc37cbc5bc06a553462cda4b84e0337b04abf741d7ba58a08207bea8d06a8cfafddeb4cfd08f12d6f2f7d685c5162c5d8ced1e8649a5afc8b86d845c286452f1f86d121e69c4e94c93e7effeb10f98a8a9c48db27fe73a7df8d6831a228e1f28fd453478c369b0faada8684aa594f5c7a75dfa089ee91494627c4e64b1c03b6f3d071ebe5b8dca9e822e8d290ac3bb8e34b15aed4e1fb25b64f15cb3dd09c7ef31c7bd85ca4b7ca1c3fe86e1fe46ced43d9db2331d7d98a238c501b27c52493db7b08b32fc8d05d7bdadaed2a62113299da18b0034d341c5448cf41c95c66beabb6cb5212ff0fb783fadd557a54a6ff32b92dc1b477181048d06ff58b223ea07275debca9ff82ad67d8c4f677bc3c739455cf1906dac4f27939679436b3ef5369cf95a198e07b602eb8a50dfa67332597df22f1b2ef4e2b38400028358f76f1ff90816e235a54f0c6b1c371b12b1e489cc44d61ebc242561a1e7fe70e56e713224a59a5f10f94983bf66c4f3fed09c8a707dee866a25d07c06ed3e43222e80c5e1a134dbbf1124f7994e5d0fb84122f9a467b422cfd7d100f1c59d81068283a0a58c0b265e3e522144bb22b8f1598a7529ad23a7a82417037b72553368001bad7776d769b211219ed6a7fbdd3fc5d02c9e1b8b887542a681c7c26523ae5bbe3453154100b9883a6fd5155952c2321c4cb', '\xb639c3096afb9a4b13d52e573df2d00d7a36e43e82d17c4e9812cbf82ce32a332791aef458662948ea3fbf50e77e3a7de4be2b1bd7174da127fecf3d38f6eac5a4f430b53cff5372122443db44151069fdacce367a60bea7be767735e7d92e228bf1341ed19b05a2803d19746276b12b8c286d2956f6ab6b8a619f3423f7c562227bd59750aafa2dcfa95acf305991dfecab11a7afa83e903235ca44991514d90883e75f32d8820275af5ee403a841090b19ecb643e359dc298343a3e1c165a295c4ff225ac565a681a847abe01045e261631cc855a7e3061b3e24e93ff8bf0bd61384fbcc6ae1ed755e990698920a39d655b3d5ca033dc1559e19e8f5a46d1631f696d1947f675f91e24826e0f90d32cb8d5ca9eac91ec3e35d0514d588c396b1f72f445f8c5dfff8de2e896377cd49e71582c445d5ea83754985c89846758e42931c1ae8c1bdb57b403d795a861faea4df62388404db48d748a6e8595c10960125f31d5f3f23d9587505de90fc87ff3ae5c4a0c56fcb54ed500da2acabca249ed87f2a73c26940a8d57932723504d320dfda9a22e8960bcbdd7bc07b34b371ec13b3ce4bc90cbba67a8bb6f174c4095eb521e09a556b40a72a8009667b4cbe8d67584b8ebedb1f0a72d13a6b00c729dd8446db6242f4dcb64e3ef592ab453e407d2d4c6b86bc921e589ea63c1669c2c4c75c03fc111d22cfb9c0398732fff824a2d5db800e54bd28a23169ec79a85917288756c41875de28776174995fbfda979993d94b65c24a8e66271a4e6a81337f2991d3d6d88bf8712ed0b31b980137412962d2754fee14711f300b61655888699be52c098c6a50105c960c9ce1b4f2ea04f2895dc5903d7e8f5aa80bc17fec0fbe105202d78eddef7f98692e45e85a70d9678a7ead5a91263e5ae7369c4a4c54aca54a32ded2c2dd6661bc9242658f324593b6ecdc901343e96f3cf5f43602c7c86a1edcbd10b10b8c0a16d5866a4d4328c9d11bdb6d3d82dd62f408df31c7be7b160e1a636b898fc3d4aed7bb536041af2448f23362dc5be77712144307b3ce83134fc66326ee4e267388537c721e0cbd70b9f544511ff4e3f0840f314001f88665d328067f9c176a815130407edd7ef4d52040122f2863724275a3320e957137b0b90efc666df85881bbededaf9df68110fa5b9f459bf34cbe6127713a4d1a528accff2390eae8ff984fe24ba684fa2c362026f04221f05b12c871d2d64729b6671ec0ea60eb718e14930a119a7695dfd8e7b1f5148b5776210d334733ed7dda546657572a0f403aa71e134b9ee79aa670c8385f20b60bc748b2233e207f8d3cad54b09435c988bac5e901c9f5f53742cf54aa0829a9d5da5a51a098a7ca2a4635f0c1886d1aafc82c593bf650ac1a0bd6dc3e50ec81e59a138ae502df9217440c5bb1835580c7aa3f227fac8c18b0a596347d965d4d2a21afa3f073f92147f2e2d2ea36f3c392f16b3766b7bf082f2e1009c67836e65eac6088458d0d5586a91151ca110a7be8f522e4014e3b4c6c27649fed557ea304aedf929552abcbec3320bd1b81bc493e06776331082da4d95b5b0e3a159cfd13cadf2ff11bd0d61b396de9dcf4b2c4035b937798adf15d9164e25e2e4b9fde2ba9a298ab0964db1c4f35bb5dd8498a3a602e44bf3f9dbb8f7392dc9f01e49a45e10e24fc2b7c43b9cb0e77ddd7382acb8e9f050daa8217d6141987347db7efe9d064bab01a70a75c06edc4a5e874a3e989da0d04d308c0079b76ff5b2f731d8835746a2ebbdba4224df10f0cc43d9b31d73e8c44e265e704839128846f1e285b82d6898da1058d9814a47a0c8f3cd31de53f84a46d4562515ebc1dd8ebeca2386d0ad8da44d860a4d01f4ed2d50f6c64a342fcb3a756cb79b4c184c29be0a07272b6deb221e2a201b009bbf749cd567b358a180983ea708bce06e8220b1ba11fa011222425e721da4c38f04166a60dbdaf27cf5cb6126b8ddcaa152dd0a8188b7ca4013d7cb6b7c04ab08b989d35ae5cba16e1acd3a73892528cd2cf3df1f595deb83a3fd2d931fe499138c4ebb9a3c159dd49c7eb3845c49dd33d20729af407cba57a5adf22e8ec491a66f3e2053fded144e522e13140318f583f0844e00bc0cd1675f00aa527d7918610f169d1495dfff7a729c4884b9c6386ff836f5c164c0c99314efe1a25de1b4e9479a86c7316a3ed64473d452c7d1049b97474277671143e5b397a73292d5ddd7636ecb9eab604d03c1d1cae74fdc15d6813be2d9691fb71c117d24756bf151c973b5dfad9f3ab5819e4183568fbde92b833623dabb4c9f76950bcab70a1feb5d74093102aeeb6c2002cd1da194a583311b837118399ba2f17926e8d8123a174827fae6ac4cea72ba9258775f52b3e671c05e96a24e8f8679e40fb7bf4bf5c95ac012c2f9c48718b71e1dd4b971984f7bae8ea14d705b7');
INSERT INTO public.steps VALUES ('default', 's-1ccfec506b9c', 1798692968022, 1, '7e10b1f7-8ebb-4e8c-8383-d36442a92233', 1, 1798692968351, 3423, '\xb639c3096afbd468c37b5a8190337ab98e9e464ffd240fa11735f7d56d89f5628db45cd4b148c0da2ed5fc41ac913146314bda1104a9daa7d0a06595e45a6457c8f94977cedd844290909e603ab2b3c815082e34f86c76eb88672e38365fa5a4361cb8bc058410750ae88987567ec27f0b60dd7a4e77075aff200f601b10a0381d3d60d0e9638a90925167816aedbb7277ad29c8efebab9b48773976e1bd077c350ddeecfe4aacccd3515c7f191cdadadc957df2be6fbb2c9f62b7f7ea2026fe8669d5e3ea6860f5e11c72b4273b5d9c17fea876f0a0f61d497800f2404a28671caf3c26773a2addb0a8f27c51300bb608514e04470a0d24fb074d6f3fc0d286bbe5dbd1609b8474119163fac0fc3f6fcf78cd2df821b8cef91a0fa36ede1af22a5c904ba1be7c8550bd4cf0b30f4655474b75b99630ec27f83b56f1cb5a1e2157e478df0ade3c2c9fb4f5f98efe84be84595d4a4ae7088a7f8a6e0823240d85efc5eb12118e30b84140fd0c10011140639f5096505259d2f9bd3976aff5d8e2bb0735d6e42d295a4637e41987ab48c6e1ccf95b1cb5c760a07ec433a822526c87bd082f096f2c7fd3781b4dcdc3ee12141d6e04614a37c0e3297b96dcac149d6aad0e2f8c116db7cda61e5f771facc484251266ebe64662ffe44b619517121a80adb8afc44263460a2c8007f60b53329d72b33b80bf8a4aed98ce0daeddc3f7a12aa3d17db307a4f662cb18d0eb0596f4863ceb9cca60bc089ea9a5232688d0d4613b3054d48c2064ff63204c30', '\xb639c3096afb37748efa9174410688fc91555f252e44f32c6ff7949627db949971d0a4f91a49c35025e436c89985d1235be22797f9c96b55fbcf58f05d28fb3534689fef46bea0515b1d99ba55f5adc0f929b9b430d02707edafc2304f1130e5365419b17425d0942fde2bdb076cd10acbfd1aec95b440634abb25fb5ea696d8a90eb1e505ec954abf8b684229afbe59418fd2fab8f31e5f6b18fa723325b8a4b8256aa0ef990313dffbe75f5cf93bf8b1b312c1589da32bc6bce9c3e786444c0658fad3277ee2498d2d2cc91b1ca52dccfc62ee31d7477b1f20ebec36cd61225920c3d4713f6ce5ee2de734c643d2109fc7b33e5a27f8ad4592e132fdc332ebf5f3aa7f3e934d5893947af725033c32612d96dbc991f2e32eb282402a7a6d291d8ef39976510ba5dc331604b7deb1abd1c57816cb0231b0d5ff235c08efb042ec70b93ef09a0c543742e620c912d8752fbfe5299e14a912f76df0c621e64a98da1d65e411880452a63065ee7b22dc19e6c7cf54a7345212bc3c8e649a6ebbb82c408bb1c18b299b7e69851910a976616a50678ef3c07b20271bedc0835a8abe25990c7a897a0babc69d509b5185f6968298906afc18cd3892a295a7d2cab8ff6dda5a717e0a9d1edaca85e6bbceb555bf866ce187c947cd437cc1d64b81c96e229e19f9e8c15ee9523909e3155cb9dbd9bfdf22dfef5aacf56690e4cbd7619108d6547d259aa62b92b7c90d6eebfb9daa38bf5b6d0a2ac00ee8cadd970bca0dbbdc724ef7895fbd4dc8c571b8f4b70e4fe837eec46f752455403644a7a327497310d45a81413ef278b2da7a53767072a18401c7f54b5f85be8966a2d0435a85775efb4e4654aad37f684a8926f71a552b64e12a91bf56faeba8dc9d969528917595761ab65eac84e84c700a9f254f6620f305765beb870f521ba9999fe72a64ab464202291ddf063cf4c2f99d891db9fa88fae2412ea8e2d168c09e25cf5f9cac33a263c4f4bc34e053d4f85bdca2345938ed5aab0fa973356a2e0a44dd6c5429f9c2f42ff4f9cb6ae3ef42c5776df4190cc9417fee58ca9cd8023a063d8834d1648c727ffe7b8049ee150fb81ad98883e993d261a0308567f7901b336118702d33668fb2318ce31c69c6427441c4a983df77907e538270a37f4503d1ec582fac2cb89b9267f53e13eda2e16be9c294750186e4e1ee9996ad59c53b43a3b91359529f278af2a296be181f9469b0dbc020d442a0dd659337a8e374a07d292ca79a77a72f9ff71109a915614e43f85d8525dbaa4c29d7584badaf934b9d3cfe86d5d8c36a8d7208c67fafdd706e0c2bdcec97b471d5679a6ff6eaed155e2d9a1933cc37187415aa1477cb6948304e81cfee68095b6913043ac6592fe7869e4454d2127e985ef6808e4679839ff3cc3d38db7e1b2673b6565c450c864f88a556db02a9f815f08ea4be022f70fe0580824674546b9f16824d5f2aab68149a53c766c2387aa5b943066b0b66cd4ac0c4f7ca1d809be5f4b5b5b1f92fb059a361a4d02dfbf65bbca0513efe21cfea2cbc13f4a3d35ac4de16abbf882f26ed1919a490a365180aa37c6f0a128662498abecc7e4c452f1ad6811c218c407b3dfa71db2e65a48591d87d8cd459b3382137863e93f80f1ad45ef0071e7d94554cd9e376a14488ef099615249e87a25761a69f32bcd2dcbd429a9a39b42bc0f7d180b0ec8e46a9a2ea6cb1b6b7845cfc4dfcc0208915e9f97259b7429b3520', '\xb639c3096afbd1154e6a2ba8a31fb41038dacb10048c7f77e2f2d1c162e8257ce1f3a1d71f4a644eff99ddd4d0a69593fbaff5659b9fd8ad641ed5ba9c44ba732e8ca2e5b92b387b971bc074588248c7af876df5e37a826ccd709cbd973824a592552104dd0ea3378720420916c9a92e95c15951302b42a03296c20bc61b29e46e3eb950d257a0845fee88fc930357d64e5a8df65994707e361994a70c11df17bda8f42aa836beb7bf0318b728983c701c688c3ea620a611b9ea4631b494b0091f9bc4ccee9d17e07c713eb72179ef849f79964242e0d4ceeb123a41bf3c16b94e6c3b4c0c3f667228a7848d32ae13dc38104fc7649d950b91792859c8f48794745f9866d8dfbc79656f0ea7fb5dbef3e8043edba567beb711f5eb72067e27d312559284a5511b1e0968e2cbfdbc68fc64331ff16aaf2e862ebb72913e7cb8282a93906f76536ee681850136e22c850ab64fe480fa9e7abbe8ba37debd771e220ea0c8906224f2f7d9e7e9d3c34ed055892cfe9fc17feb03883813808bb13e60a71fee56a9ef40cda22ff811ce59133e93a2fa90ace8538022be5e1df1f38918ec8c48e1e2d7a9ad4ba2316657f7f838c9cde9c4bdd9873588cf9abb2f68fd6d5e092c8aa43d9e2cbbd4a79b92036e3bbe8e29b318af745a94b4a1e09effad2a98ead97d219881a3db8fd0dae40a1949203a0d018d4ac2bd9add92af98b0f649cccb0c34e37cd1cb3b4966368dd59e35866320c16ce0ff296e999789e61d4afd97f3577f275edaa9b23290441ef1ba20434b1e19466e355c23ee490b4c628685ff8f14e42bac85a6372a48109c822c5b32d74d7f4143420a53c8fb591d88aee6186135d1b1a347054cf2aa91866418b92629e6bc88d1a4e4b7009098fcf290650a1aaa6197375cac58c7c6ea0c569d96804442dc005013ac82112c2d7318074f79befaefec523c969740d70e608e8fffad3f04fca46a37d2c360ec98ed7ab2cded4eb98414abe2eafcd7203c95730a8d33c311bf9a08df2eef64a0e65fc7c68f35eab122f8dc061c7cb6ed981fd6779a77177d9bc5b6cb6a1aacf19081d0961318b5dd29785e3ef44e7e3f56424a6cd3c3cc3e2911de6de5ef8fa8bab17c596a2b3e3f3acd71b630a09e27a0482ad36d3a77b8a18a90d85095c8a909b4f6b9e9ed66e0d246074b71deeb31f3b192164d95469fc2625a9ba141f4b859a0b278b07811bd7d492ec14cae796be65b0206a3fcf4116fb0aa9816c65461c1b101b22dcd00cabf852e0ddff0722f4f4b43b02227b0527537a142917270368762fa38ade0a91e8e94541b2008816e0b3303b8546417763513522d0424fce2339af590fdc236dae1a09ffa5abf9248e6cba611ef587fad65395dd27f8bc73b850cda705aefd7a4d1d313cd0247f33c85e0ca9a55448acc49f47d7bacc41a4fb8c3a82a76916225a129f59abe4430102895fd80749008821c521c1008f7d03b360caa48f805197d9c68e1e2c362d87ff882bb9fd628506a728a50f6c8defaa59a4cc6836f4073c66347659ab5ebe1f662a5cc2235839bea0fc75cdac9557a9cc17735895519f103c5c0663f1573c248f945ffc35a68be6973f3c1bf5c7db17186eb4fac51c07bfa0ee601a6aeaf3d8a460515fe684941430cd7a3187df3287a703f6291c17f30ae15b050ddf2d1680bd27ea430329230d12ed221c1da0f1117400473c3c617b0380128d5c5254e69817386f89482b95af4084d1c0a33625d0fa99cbb76f69f26b373404f786fd5d3f9423b31641c708ed9e1551ce7e605ad98fdbdf39a09a3d77b7e89c0747ef418cb06c8886401df9493f101ed25f88af3a8399c51067a3510a24517d5da06c77f05761b9bf38c017c5e9c8503ed481389887d4095e9e548b2f227f9c73f3535bf28112328c30e43d7b1ee5d7b7547d39e26a395b63b81de6bb56d24055646ece1591613aa45bd191af03db8c16950364f425b806c0e49c7bbe40136df0dd8c332d85222c98944345546d45a2849bf62af6226c58e8ec39edaa2f415c15c01942e363c49ea3acce139fab944efd89d68a0f3ad4723be52e94fa7fbb13e5058dd971deecb02d44300df89f2c684e71635ab068142041c9c33dd474f96cbe1659c796a406699576491bf0113f355f40841459431450d7a8e4ed1f318f5d8bf12d6be672886ce0ade59943ef8a031d37d99c78583e84071fa31db2958a16f4b524a39d28198b6849358538c1ecf9528ce256efbc132c080d22755db1a9963aa3a70b18ef5d33e5fc2444d042a3d8fb13ad64a3ada8873da7c8266a736dd74fd7ab12c57f515e48755bf33ff4b9f8a7ac910361b0ce2e6886b9ae37d817405b78eee58f39fbd0add4db7a2434b059700cf200810526af243c3d82ef4d4cc093591df9289bb256782b636a74c9bd0f153f8bebc1abdea');
INSERT INTO public.vault VALUES ('persona', 'default', '', 0, 'east', 1798692967991, '{"server":"http://proxy.test:8080","description":"","has_username":false,"has_password":false}', '\xb639c3096afbbfd711afb6f852c77eb69e3b5571d358c476d0003424c320195e450c444c05561f9d954e50de33');
INSERT INTO public.vault VALUES ('profile', 'default', '', 0, 'shop', 1798692968894, '{"domains":["127.0.0.1"],"origins":["http://127.0.0.1:36033"],"cookies":1,"local_storage_items":1,"session_storage_items":1,"indexed_db_records":1,"tabs":0,"earliest_expiry":null,"saved_by":"local:operator","saved_from_session_id":"s-1ccfec506b9c","policy":"default","owner":null}', '\xb639c3096afbf76aeb3a76be3bbab3f050312bd3c688684d35fadd20edddf94b9e7df1d2f9cf717fec3d780070d05a7610fcbcbdbd6d9c9ca8f55ebddd5f21eccebcd15d788329c048b861e53edac184a7b2711a7aa6529fc9073ce3377de628056f564e450702be05226a0e5012ddbb3b141a56c0f5b1e7946a6e664655c0c7c38b82a0b4dcc4b1aa546622f500468f4e47df986216b2dfc7ee0f3562dde01adf8ed3d3f1f2c8e0076de3cd369af9d64eef00e4f92fdf28e57414ac7b8d0477a20a37b79392ebdc5790b8fc89d2d890eb7fd56d73515553a3ed14f6a7a3c6519598a233bdd138cf8660b0b8572929e0a6d1d7d23da6ca877e2707b9982019811e72e2c5d83a0197a6b90b7e9c5516094307269074ae3dc45770e2c1fcae9592a2e6e50da9296e372c48d23a846a166a79b122d4ddc141ffb9b0c922e1e0072398092ff6426234f18bdce27c17f057562b505be1445f400de899335936cd349c9c25df0eaf1ef9b9cfb1591f0d182b321b6311e631e89dff829e54d97456f81c398adc10c35eeb16202cdbadcd894adea20ad799c8487c2c9a3852870a215301afc0bc8f0d0a86a31b3b7b3ce996cb79989794cefd6937fa1eadd9a6292cffda6d5dda5482fb061e1f0d8692f7f3c447a68b9db0ee38569abb23bf178ada2e9c00668da8efef3cfefc7174d6');
INSERT INTO public.vault VALUES ('state', 'default', 's-1ccfec506b9c', 1798692968022, 'cart', 1798692969108, '{"domains":["127.0.0.1"],"origins":["http://127.0.0.1:36033"],"cookies":1,"local_storage_items":1,"session_storage_items":1,"indexed_db_records":1,"tabs":0,"earliest_expiry":null,"saved_by":"local:operator","saved_from_session_id":"s-1ccfec506b9c","policy":"default","owner":"local:operator","auth_profile":null}', '\xb639c3096afb0ddfed29f170cac5593b3289e2c4c1bb8f8234d7db8519218360ee1f909861b9df013e2abb23e3255a12a84f461d508ee97e8b2aed43b905912d628e99a3233cb20c60f563b958d99c9f07570d4b535cbbea29227fd078976a02b724a96c8745e4ae2971c086b37cb6db7426f12e532b3b957910dd567a6ffdbb9592c382696b32ca8d5c4b4e4acbb9624e3570694f80f132a461f77a48471b62ea4803e86581a2e2f4c521a26c4d5713fac133609507cd0ef1986d921b667a88ff2c365e4545bea3a401bce9be877e33d0bc6a0624683904be0b3963b0d4fe3d40df37e277493351296ac9d478d82386a36e2a61f48f67b7419bf4b85f9ab3f0ac7a821efc55627f1fb96685d0b61e8793016c8785091aa57b1937f5f60e4c235d5295a4d950a1bb10728e9b44ab89db547ef7fc251fdded0b0ac4b661ff0cbbf058f24ae1986292e502976072266ef0bf6a4b414d176fa571db287cc2802cca89ef9f8e923308f7b49829ebc2ed41e374448c52d275d9a1d82fdb3dc406cb50bdd72ca763561d833f77b3ad9d47b303150365838ae2e0efe18f2faa4dcb618eaeb9f044fe4f248c60f62d95f291a31aac1b127c43c97f6b3a38e4cd8d039ca4ff4512df2b254bf1ee96b3d9f78e93ba6cc3b2e96da5a26aeb1262a7f1bd74d739904162f437400389404ed8');
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.acts
    ADD CONSTRAINT acts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_browser_hold_id_key UNIQUE (browser, hold_id);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.artifacts
    ADD CONSTRAINT artifacts_browser_name_key UNIQUE (browser, name);
ALTER TABLE ONLY public.artifacts
    ADD CONSTRAINT artifacts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_countersignatures
    ADD CONSTRAINT audit_countersignatures_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY public.audit_events
    ADD CONSTRAINT audit_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (subject, site);
ALTER TABLE ONLY public.remembered_rules
    ADD CONSTRAINT remembered_rules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (id, created_at);
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT shares_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.steps
    ADD CONSTRAINT steps_browser_browser_number_key UNIQUE (browser, browser_number);
ALTER TABLE ONLY public.steps
    ADD CONSTRAINT steps_pkey PRIMARY KEY (namespace, session_id, session_created_at, number);
ALTER TABLE ONLY public.vault
    ADD CONSTRAINT vault_pkey PRIMARY KEY (kind, namespace, session_id, session_created_at, name);
CREATE INDEX acts_by_age ON public.acts USING btree (created_at);
CREATE INDEX acts_by_session ON public.acts USING btree (namespace, session_id, session_created_at, bytes);
CREATE INDEX approvals_by_age ON public.approvals USING btree (created_at);
CREATE INDEX approvals_by_status ON public.approvals USING btree (status, expires_at);
CREATE INDEX approvals_in_flight ON public.approvals USING btree (in_flight, updated_at);
CREATE INDEX artifacts_by_name ON public.artifacts USING btree (session_id, name);
CREATE INDEX artifacts_by_tenant ON public.artifacts USING btree (namespace, policy, created_at);
CREATE INDEX audit_events_by_session ON public.audit_events USING btree (session_id, id);
CREATE INDEX jobs_by_age ON public.jobs USING btree (created_at);
CREATE INDEX jobs_by_ownership ON public.jobs USING btree (owns_session);
CREATE INDEX jobs_by_schedule ON public.jobs USING btree (schedule_id, created_at);
CREATE INDEX jobs_by_session ON public.jobs USING btree (session_id, status);
CREATE INDEX jobs_by_status ON public.jobs USING btree (status, created_at);
CREATE INDEX remembered_rules_by_policy ON public.remembered_rules USING btree (namespace, policy);
CREATE INDEX schedules_by_time ON public.schedules USING btree (next_run_at);
CREATE INDEX sessions_by_end ON public.sessions USING btree (ended_at);
CREATE INDEX shares_by_session ON public.shares USING btree (session_id, session_created_at);
CREATE INDEX steps_by_age ON public.steps USING btree (created_at);
CREATE INDEX vault_by_session ON public.vault USING btree (session_id);
