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
CREATE TABLE public.spent_tickets (
    ticket text NOT NULL,
    site text NOT NULL,
    nonce text NOT NULL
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
CREATE TABLE public.tickets (
    id text NOT NULL,
    browser text NOT NULL,
    scope text,
    expires_at bigint NOT NULL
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
INSERT INTO public._sqlx_migrations VALUES (1, 'start', '2026-12-31 06:09:09.904684+00', true, '\x41b7492a784e713e2173bc96997065814b173607f3c441395e9da0d8b71f3a1ac68e2736f439e71ef95ea91ba6b93f67', 60435933);
INSERT INTO public._sqlx_migrations VALUES (2, 'logins', '2026-12-31 06:09:09.966062+00', true, '\x403788ab8c5364cf556f105afc8d146786eb871450b586e36208f8107cabafdfe5b5cff46f14a38c409e4b31dab02877', 15362235);
INSERT INTO public._sqlx_migrations VALUES (3, 'watching', '2026-12-31 06:09:09.983718+00', true, '\x7ad760422322008f52d16bc77f2bcd7d7d11d885fe9993d15b4e10d002b84492a4310922c34a47ee48d0d232c9d90c34', 17790610);
INSERT INTO public._sqlx_migrations VALUES (4, 'jobs', '2026-12-31 06:09:10.01318+00', true, '\x85d8560416d7cb6c9ea567221fa8410d5ee2357f52fb9e6e1d25ef04c978018b66edeed9d54e41c9d9eca57aa002f82b', 15503439);
INSERT INTO public._sqlx_migrations VALUES (5, 'replicas', '2026-12-31 06:09:10.033299+00', true, '\xa55e4d23a7b818abfa74a1033548898593d0fd817b8a909efe5f96b0467a4d8b0fe2ff6e134a57b83eb37be89deee4b7', 17192140);
INSERT INTO public._sqlx_migrations VALUES (6, 'acts', '2026-12-31 06:09:10.053219+00', true, '\x19ce00c7d6292c7359182c4aeedf35c16109102d092e2d813975c3fb77b1fd45674decd1a5fcfc8a98c88b0303c4a05e', 8634642);
INSERT INTO public._sqlx_migrations VALUES (7, 'owners', '2026-12-31 06:09:10.062642+00', true, '\x3f37e402dee4a1cc956c39e04a95b656d0a6b3da8a593d9e30b0f847d6c6cf16d58f98bfa1221714b689305253ca26a3', 6113022);
INSERT INTO public._sqlx_migrations VALUES (8, 'standing', '2026-12-31 06:09:10.069527+00', true, '\x4d5968d79fba916f16377dcb14d5963fa404d49b1f361151be808cfea00efe58ae3c1dc9a0dd10d5a636e1c20d8ce129', 11100578);
INSERT INTO public.acts VALUES ('afc25194-b050-4756-91eb-526bf697a811 1', 'default', 's-dfa1778cfa62', 1798697350170, 'afc25194-b050-4756-91eb-526bf697a811', 1798697350315, 186, '\xb639c3096afb3f45ae606dd79ecf7af3f17ab28cd7f858b698cb336995c2d6f0d66e33e99c405430201c0e6007b200ad9c279f4685e4359f0bb2909ce84427f5cdf78cc9110784ed3aad7666930c4580347367b00276ae3ec548d153cf3f4b4ca7e5b2fb7c3b2f843b90d581af48ae83bcd066b6fc0ee147113778fe873a0c2fea0544bf9277e22d304d9b4e61133c67c251f3bec2fcc18beb3fb765b7f32cc4999b022952497a70db5db02e60b45fd205e5c94e58804d43f7dc98d499d51532fe981d556b8eb5095ac520bc697fe86a92ee5135eab676f3afd66cc0');
INSERT INTO public.acts VALUES ('afc25194-b050-4756-91eb-526bf697a811 2', 'default', 's-dfa1778cfa62', 1798697350170, 'afc25194-b050-4756-91eb-526bf697a811', 1798697350315, 131, '\xb639c3096afb92171c36f5a0da24837bf1f03c6fae54adef18bd40084175c1140c1716248d31f1db3be36b22542404a657545aa1dfaa66aac6e128f85aff031dc0fe31bdd811c9873bccd2e9d0d7f65ce7891b1fe10cbb68638d1546dde0eef28d76ebaff6884c123546e9bef67b74e7d735514fc57851413bc420dc9d1274471e3b0a1d29f7f1420df4f6737c75fb124e7146169ae7f5a930a6f58b81ab6ea1b76966ce36');
INSERT INTO public.acts VALUES ('afc25194-b050-4756-91eb-526bf697a811 3', 'default', 's-dfa1778cfa62', 1798697350170, 'afc25194-b050-4756-91eb-526bf697a811', 1798697350515, 266, '\xb639c3096afb85da852925ab563d85cca1e7b87ff37fb60baf872181f08920b63d1103b07b107e975782ae730817957c4d7093a8538f2fb3d63b444653f38bb48ef825aa0343116c488abc555b03a0cc63026db415ed17cf6b78a54f14391539dae9d101e87820767de2ba83660d27d85034948b82b2bfa6ddebe4bb705349883b0ae690cbd3deaf0792edc6e893d620765c709c36306c26542c1d8c20933a7d6d693f3753c222113fd32b0ec75c4f5cb573d38f58a2675007d0b8a1e18ec020d3d76f8d46d4c381b05fe0698d79f5fc9b10e7f5d82ddb8fad4d9b3f75f08ae55dedc81713d1d2615d7e328ba74b6dd23fc38b1299800635d05b452c7456c747f86c295df6a626260e658ffdab6ea14d8735630da7d7a056167b9cd64ff03f987e87adf7661aa0e3ecea6a42');
INSERT INTO public.approvals VALUES ('a-2000625b2a12', 'default', 'default', 's-dfa1778cfa62', 1798697350170, 'afc25194-b050-4756-91eb-526bf697a811', '843d2fd7ce3d4d4694b791aaf267f8dd', 'local:operator', 'executed', 'always', 1798697350404, 1798697350517, 1798698250404, 1798697350415, 'local:operator', NULL, 1798697350421, '\xb639c3096afb65c7579358d2b4691e2e6646c01482911abf701144a44c588e84656889e5dc073692a5ef21e12ba440583ac8d0cef69589ca0a6c8a81cd72c86b3d329fa0034ca81e1b29586d2582204334a8eaef4ae42a053ecfe8a7a02d82fbf0285371fc60b680d91d7b85bc3f7b37054b041454fb1b0c57c430ed894715555ab5d1054c5ababc91c16a017d614ed68af3976e1aa9a28bfb7990da522ad765e3adb4f0bb917b9fccc35c24f30fb5ea9b634b5da1e7d151be3f76b815dd5e823165ce45a6a17a21969691d3d5e8a5b4685e75c9f1e9299561023d76d755a54b348d876efd42461064ec28d088344293d84dd02c42ab86685374f8d4a62b294835f6b8edfacc3524ee84d85b9899f94a5fd5fae06fc64a28720dd663364cbd28834c068433afe15657d0e215c34e664eac394aa1f4d8c37c88fdaf5ef8c5ebc018b1e9d1e34f086dd638e1f35eb5aa2eb21013dd9be350278979ab2a629240124a87ad5f8ad28938640de4a1bd9ef328e013caecd557d83ee7e3d45677c658baa0df361e529c28a0d4f481e6dfe758ad94e52cf1fa752be58ba1c6b234766cb83313559d7ff3d314827b87758bd5e9d1e8478063e69102498e94634658c46741034d88e76cd83eba9c6e2e09a53f10cdf28b43f2e8d5d770968d7c94ec0eb17ed60e2d5689be93fe29ea589e06b953219435405ec2e9c5ee07761498f0cc0363ebcac5c6d0b484c303f803339fb39725e42c944432b1c59af3587aac0ef5443c443256325d309f2974bb445ab5f63e16aab403b77abd27c6b622604117323a84ba0b7d380771e05a44cdd4e4b2a5ab6694f1692c018c57625e9907315322cc42fea56318b8f447dd4013526e0ba32d6b0da3a41fed5591364f4cc200cac90c714712af9cdecb4346bf51e81720b462334f03584ee76ce538a1da2f04ad0688cedececd8967f93c92dfcffa8767d841eb2597fcdcbf7aff74241146e919f49ee47f723684cd7424e5ffe6c58f821a4e607332564e8c8e477c78ac2cdce5ddc17b655d9f68417f047af5940f2f162c28d4ae6ca37ba00a477c85b2119f8539545d17fa9c29be103eb3873e893b6cef24a611da96066d662dafeecb6a53366c4a2731e37329dbea002220551de270d566aebb079f889d7ff9012e58828fc29ff346d80e069b7c68206fe7143094c01d0185a934d6d931f56e7836027b2a6cf8c2a2497bb9c95bea1093109b514b38314f7528934f36ffcb3f8865c9415dcce0cc1bb38f4192f0ea81e808706f246e689463364f4ad07f2ccfffd4a0f6b925661978d22c6d6ec4ee26c7', '\xb639c3096afbdbcd52eead431ce3c0dc66955750cfc777a193be029e09ca952c09073cc0d279abf5b356f079fd9ac586f6f66817313bc5e38b968b97442962e5c561ec88e0b5fe791bf34af984376f1893afcd3cc7bbac7183f1447646fb6b5ffe96eebe23f0d9a8aa4241effae50c9db24f503310be4f09bdd5f9f7cd00839df41d61f6dd774730abbde651ec2f1b21e1c59a49faf216cc9d39d83f7aace9b46337a03b4406091db073d53bf487a303539e26f820a67feaf07a4fd5e92ebda489843d17cc32457b53441cd5fc80b512201f3e312c48100c767e59bbf476349af79febad6b083ec93e069861b36b1e2a3fcf0cebb2f240e8dd605b049fe6a35bb98b1690dfa019eec67187f626faf57cfc70f48e8849af6194ff25fd88f2795da061512539720c9334182c923a1c160c2aa8fee2c5fe977b48532e3ad8f8e4691a5deae0de4b36d4b2c7992aca5604ed81ed2c722341cc473421943a29d8ecd493ce5ceccf596348935cf31708d1f266d9054170c67c21445411519aed1f989570b8bb15bc673f4d365433abaad86696ba1610569751d1fa860130c4ca494b54c0fcd561a83e39219103315cc6b590254df84bbaf1e85d7b69ca91714ea0c9ab7d1205e0ba448db83c67ca4c5c1835f9e06379d04b2ed9268a22fc0ae9a353ce20b19aa700977ae244a5803ab1f9c8eb1ca451ae28eeee4d15e48a9f7bf61ddb2f49e5427a9253c49f626e7c2a5f51bfdcf98257c0947f6b827b57a7974dd23b129f1656f14d6f9dddc1f540b49d51336a34df83a8fc853d52260e490628f6b29d0c162f44822e70d93bf2555bc1e6592d7381df90218894be872cbc3cf4f72328218cf16be76ee5b1334ba6f4afdf138192132bae9705a139ea2d29bf48044988c959dfbf67b76c2d53d7a2e437fc86d03043b436b2827f4fc4bae4879bd0b8ba7ad5981d1e58b39128611165ff898f29d3478f5a5a90531a88f8e750fa6ea438c59469f0a405345bdce0d9a8123bd822a51f02eba83d27b46f424f43fdf5a0dc68702a285984dd80864675dd8adc15a22b0921567e5c718ccf7fd759f84d7b03738c7a9b7a78644374f93c90610b8cef4391ba19f7498bb9be84b4865013050dde94b0710aef8403efea43cbe7d632a0a2b9d20db953bd35a66d6047fe89984e640375d22acb334b2bddf8a05bb79a792e72809ab321ec03656d28411c723ced50e7d13db211a4595caa6c8f346f522de8cf500e6baa336acc9b9af0ec8c05cb067086a06a1026c59098c0ff685ae9f26b267a94e14560c62ded44b12cdb2a3420af8b64075a4882539c7705f161f495e989eec6f3b1aaa6ead2f5e10db7ae53c391393b7e436eedc924d8f576ce6321c7c0f02468cd07016808e5457656d204ff1d953d3fc96a698d82d3b00ea2c0098f811d6b95e27207027d79e5955782df47661a552b1d81e79ebda551f212cbbdc115fa5a000be70e8d3d0824716aad3b6103b0c826eaf9fc547790e841b0a7c0b100ed53774227b9d3611650957454a0f7adbd0e43a17e1ff855a2749a0ceac8cf9855fa0adeacbeb5cf1796abd9bf371182604b3f286641fac93c3a39fbe8a8775d657781495bf3c581746a48e92ef722f631c260e79b38e1a7c81c6db0d6bfd82d2b267d7a61ffbcbd56d9c90a3f596218cef88b9a348e542d013e0aeb6758bb04d3b5b40428b998d2e5d81fbdd2ab5bd5cffe8bbd4f76487e933fdfd6b1bc3128dec687f2c1f10a552b897ea29bea7bd19fdf15a8de087485df058c13d69e4511d1942a2274f4a768bb342e19f7d90dfe3a293f391e6c9ea3ac8cc3e641bdd070d0617e8393559c157ac53edd287d56a70d87b60178712d269e9fa88d92448dc8ee528814b0ccbda0bbf246494f481e13bf77f52b50c5a5d0ebd699efe167d26bc1cd062a10a4b115efa232d9e317ad11ffd4dfd63e231134837790fdab5756a40c399f7849dc9579dcb0709ae7557834644cc902c412dae32d0d04b2a778620f91176e34b6f89573e7605d69cffccd61eede998fd46b7d129c23759132875f03544df7fc0741a689cc03489b9de275f1b1a1db84337f7d5ba6b90774eefe1a48e3a97cb5fb56e2589fc5b212f9baca60234145b70d03e4272f584bde331428482a9af333d0a4ffda68b524b0ffed771baf1ce91e8c5936f0687b81808b76febac0c0be188f6cbc08302582ece26d3b41cd2c0ef2e309714d6d8ae82311d6835e08b91213d49618344c62d36b8db8ec33a63ec156af1e82b2359b208951d462cb4007593174cea215a909f86d752ed22ba05081b772f2965d2d17247039361f7f5e6c00ff4bab6cac3135cf3a99241c9fc2f482826ddea937f2d6d5fed99ea0bf3db69b4b9b06e1e882c433220f31382012252afad361c46544431aa099ce1545e66c717dbe5f8c1034fcf1a5eefb1371600b2b6e205f0d', 'local:operator', '{"state":"sent","status":204,"failure":null}', false, NULL, '[]');
INSERT INTO public.artifacts VALUES ('2968c34b081e4c34bc26c7599221873c', 'default', 'default', 's-dfa1778cfa62', 'afc25194-b050-4756-91eb-526bf697a811', 'screenshot-1.png', false, 1616, 1798697350564, 'local:operator');
INSERT INTO public.audit_countersignatures VALUES (1, 'tjnDCWr7aUmg9gFBdvmCgYzPcJ6H8VLsvuYNJjtwGhGqyTHgMuY');
INSERT INTO public.audit_countersignatures VALUES (2, 'tjnDCWr73EuQzJ-UH6pxp95RjISz8-5o7_2k733c70ve-nLfsSM');
INSERT INTO public.audit_countersignatures VALUES (3, 'tjnDCWr7qxb0N9F9YZm_VohIF9AXhvl-2w2lLVEZgVZpB4f5QTw');
INSERT INTO public.audit_countersignatures VALUES (4, 'tjnDCWr7Adv_n5yzWFLEigsAiH5L6fdxiDCHrZ_0xcq2KNx7ePc');
INSERT INTO public.audit_countersignatures VALUES (5, 'tjnDCWr7Jg9x5skPlZT5Y47K_ikIq6mQzITS42hYweSTOZzQOiQ');
INSERT INTO public.audit_countersignatures VALUES (6, 'tjnDCWr7aUEC3LFyK_1hqVOVR-tgp21q6ay1I74N_79nGLQI88k');
INSERT INTO public.audit_countersignatures VALUES (7, 'tjnDCWr7gQ9_doIlzFIq0Tdx1T40RRf4uzMf4G4dnjkF5mLor6s');
INSERT INTO public.audit_countersignatures VALUES (8, 'tjnDCWr7sZVYfPinoBS2nE_G0UxdRZV6McVaG-wHq1rOt-E2wJE');
INSERT INTO public.audit_countersignatures VALUES (9, 'tjnDCWr79SqJI78jK_icpbyI8WvAGRU_1n8c0Oyw495IjOgULc4');
INSERT INTO public.audit_countersignatures VALUES (10, 'tjnDCWr7Q4aBDQ-ErNQIOv88Z0J7RA0HWZ_1BvjtLWV2Oyus3lE');
INSERT INTO public.audit_countersignatures VALUES (11, 'tjnDCWr7GTIons0rM_JzmIUXAadpo-BEjaewk8py1kT8Eex2Wuc');
INSERT INTO public.audit_countersignatures VALUES (12, 'tjnDCWr7YUQHBtpqW4WtAalW6Q-l5EV0DuVRgSP6pFmQ436rCuY');
INSERT INTO public.audit_countersignatures VALUES (13, 'tjnDCWr74t5CJc_FsRsvs9qn1vgjHmLotUDoqyZlAxz41nweLvc');
INSERT INTO public.audit_countersignatures VALUES (14, 'tjnDCWr75XIS4Tp39db8FCeotFeegxgZYO3gfpGthyECVbkP_Lo');
INSERT INTO public.audit_countersignatures VALUES (15, 'tjnDCWr7M49b4mX0VcOlEc09QDDQVtBbV1Dcbc0Zd3sMcDIr9Eg');
INSERT INTO public.audit_countersignatures VALUES (16, 'tjnDCWr7Os0Hcj1U6Mys40GwrqcMf0XSui9HLOfB1OePJCZGWd8');
INSERT INTO public.audit_countersignatures VALUES (17, 'tjnDCWr7EDQ3poO7IfW_iGxZjIBWw_h1tifRSQc6PeHabQL_zUc');
INSERT INTO public.audit_countersignatures VALUES (18, 'tjnDCWr7TdxN0DP1ZeaeSIH-ybxotz1Rauzy2G9W76xWxjlGHWk');
INSERT INTO public.audit_countersignatures VALUES (19, 'tjnDCWr7xf1PZGnfjJGRVQYmA0xDwSetINJ5GPL0Ksx__Xjd0_4');
INSERT INTO public.audit_countersignatures VALUES (20, 'tjnDCWr7qi-IMFRRwRcUeTFTewcxzGLJ8v8BXCKGjFM6VRWzCY8');
INSERT INTO public.audit_countersignatures VALUES (21, 'tjnDCWr7-bdNO7aqWlKgtsKxIrulhO2NnyIossO5Vh3Id6JbOx0');
INSERT INTO public.audit_countersignatures VALUES (22, 'tjnDCWr7vfiVMAnDw_ah9h7KmnMGVtvBSPTvzAxvv0cDBB0dD2Q');
INSERT INTO public.audit_countersignatures VALUES (23, 'tjnDCWr7BYhzD8kAdEM5wKNfdKlSqgD5zlLqLsae-TtJWuZ5gzc');
INSERT INTO public.audit_countersignatures VALUES (24, 'tjnDCWr7jkBYMvpn3UsuJPuKayiCJUxI2ysNzDhl4_HNo4JDiYg');
INSERT INTO public.audit_countersignatures VALUES (25, 'tjnDCWr7RGzNqkALbYxmGgjKNHUkxGEMoURBO1U9SnMhXQegFWk');
INSERT INTO public.audit_countersignatures VALUES (26, 'tjnDCWr7aessXPDNsBl8m8tXK7QfJwHJKQjTA4kzmsEl398Y4jw');
INSERT INTO public.audit_countersignatures VALUES (27, 'tjnDCWr7HVbSE3SWCoU-b5awMD7utS7kCHYZsmlIq18OVM3Di8c');
INSERT INTO public.audit_countersignatures VALUES (28, 'tjnDCWr7bG7_nhrpi-Reo9YE3CdyXoLpSBxgH6rKTqWT8ePr-nU');
INSERT INTO public.audit_countersignatures VALUES (29, 'tjnDCWr7_mE6oCJF9MwtTo6S5Bd9tTANVd-_-DUIewAFHeZs9iU');
INSERT INTO public.audit_countersignatures VALUES (30, 'tjnDCWr7EmmpSSecwRL5tcbE3zHDzUi_lyspzWta9H3J8zYgYRU');
INSERT INTO public.audit_countersignatures VALUES (31, 'tjnDCWr7u79QXbTRKga2RiSoB-1T8pfFkTgw-JlkG57SNE7tSJ4');
INSERT INTO public.audit_countersignatures VALUES (32, 'tjnDCWr7rEevRNsfrcLM6FEdA7LL89JLH1IXkeFhvgplcOmEWPM');
INSERT INTO public.audit_countersignatures VALUES (33, 'tjnDCWr7YAqM8f9Bk4vsMXXF56fdjDR7GwtNZ8PhDrN8FBxeG9Y');
INSERT INTO public.audit_countersignatures VALUES (34, 'tjnDCWr7ST9O-xtTCeM7YytMc4fuQcy0bpXqJKGV9Eb0RJb0Cjk');
INSERT INTO public.audit_countersignatures VALUES (35, 'tjnDCWr7zZltknLr8_A8DQAPu0DCkPGX4uDPrnBa6HRliR9ww7w');
INSERT INTO public.audit_countersignatures VALUES (36, 'tjnDCWr7nbSYUtOReQuSxdlxypnyX6YvGoexTG2vLzikp8mTwHA');
INSERT INTO public.audit_countersignatures VALUES (37, 'tjnDCWr7juikF-Mxiiq66L0CATK8EgN4_p6J0DR0oEZP798rJ5s');
INSERT INTO public.audit_countersignatures VALUES (38, 'tjnDCWr7U_z8zz5x7nyD9FGbe_R2-o05sEKcHmJfXVxrqnm78u0');
INSERT INTO public.audit_countersignatures VALUES (39, 'tjnDCWr7KpSaKMuDyM3fAWpQkhwscNHS9bKPMcWr8yrt3ND5Vmo');
INSERT INTO public.audit_countersignatures VALUES (40, 'tjnDCWr7jnl1inFC0SLS05Lnwe9VxbCivH3mdnTdUV2s1FYZpmw');
INSERT INTO public.audit_countersignatures VALUES (41, 'tjnDCWr7CFzepZZaPYM4dAmUbbrohAmtrVQA9PkAztmk4vszNP4');
INSERT INTO public.audit_ends VALUES (0, '', 42, 'tjnDCWr7THMSZlsXayPqdhol5kSUpYBBDf8aIbQPHgM0A2m122A', 'tjnDCWr7GF8gCnKJAa9raXDwZH28QZAzRuLWgDayFVpweeLJPTI');
INSERT INTO public.audit_events VALUES (1, 1798697350132, 'gateway', 'started', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"version":"0.1.0"}', 'm5yIV6wgmLw8-fpp_vfU6AiY-zhQSWTWoUHHB64IgS7mthLRTZM');
INSERT INTO public.audit_events VALUES (2, 1798697350158, 'persona', 'saved', 'east', 'default', NULL, NULL, NULL, 'local:operator', NULL, NULL, '{"server":"http://proxy.test:8080","description":"","has_username":false,"has_password":false}', 'm5yIV6wgmFiIk5yWQhHZQkNNemgG1kQ5GXif6a-cV0Ux-Y-Z8D8');
INSERT INTO public.audit_events VALUES (3, 1798697350163, 'call', 'ok', 'personas.set', 'default', NULL, NULL, NULL, 'local:operator', NULL, NULL, '{"millis":6,"persona":"east"}', 'm5yIV6wgMyFdir74MwuEC_8R7MonDQz7Bzpv0MLR_YhQNVXzMDs');
INSERT INTO public.audit_events VALUES (4, 1798697350168, 'call', 'started', 'browser_create_session', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"effect":"moves","commands":[{"command":"navigate","params":{"url":"http://127.0.0.1:44713/"}}]}', 'm5yIV6wgWJU-yAMSMtvETpBvs0IswS4tq4wULL7fek18cFDWbtM');
INSERT INTO public.audit_events VALUES (5, 1798697350180, 'session', 'opened', NULL, 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wg6orbMJH9v5J8s7_OyaJmekgAHSEXLKr7dnWj4Enrfbk');
INSERT INTO public.audit_events VALUES (6, 1798697350318, 'call', 'ok', 'browser_create_session', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"effect":"moves","millis":151,"commands":[{"command":"navigate","params":{"url":"http://127.0.0.1:44713/"}}],"page":"http://127.0.0.1:44713/"}', 'm5yIV6wgYTlwfXxVXZA2WVPb4bekh789jJkSErlNG-lQhKlFsg0');
INSERT INTO public.audit_events VALUES (7, 1798697350321, 'call', 'started', 'browser_click', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"effect":"acts","commands":[{"command":"click","params":{"target":"button"}}]}', 'm5yIV6wgtXnlply1LqRhF--dQdhRtOLmvJ3uW4-tqRhYwNNgiZI');
INSERT INTO public.audit_events VALUES (8, 1798697350229, 'egress', 'allowed', '127.0.0.1:44713', 'default', 'default', 's-dfa1778cfa62', NULL, NULL, NULL, NULL, '{"reason":"egress.allow[0] (host \"127.0.0.1\", ports [44713])"}', 'm5yIV6wg_De-9iVpg75992OuPMSFleXNvNRf_haXutugHd2Mnls');
INSERT INTO public.audit_events VALUES (9, 1798697350405, 'approval', 'pending', NULL, 'default', 'default', 's-dfa1778cfa62', 'a-2000625b2a12', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:44713","method":"POST","url":"http://127.0.0.1:44713/save"}', 'm5yIV6wgUcDICSQtbLCStywkBsdIXQnJy4j_eq5jEexKkCXEhtI');
INSERT INTO public.audit_events VALUES (10, 1798697350415, 'approval', 'approved', NULL, 'default', 'default', 's-dfa1778cfa62', 'a-2000625b2a12', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:44713","method":"POST","url":"http://127.0.0.1:44713/save","scope":"always","decided_by":"local:operator","comment":null}', 'm5yIV6wgCqFcToXKr_N1hjbYv5EPV683w2EeIKi6ee0GIRx7kUA');
INSERT INTO public.audit_events VALUES (11, 1798697350409, 'call', 'approval_required', 'browser_click', 'default', 'default', 's-dfa1778cfa62', 'a-2000625b2a12', 'local:operator', NULL, NULL, '{"effect":"acts","millis":88,"commands":[{"command":"click","params":{"target":"button"}}],"page":"http://127.0.0.1:44713/"}', 'm5yIV6wgv1cp6EqVCiwYxipiwtmAODF3aPDxMfSz1zpGkDRAhxQ');
INSERT INTO public.audit_events VALUES (12, 1798697350419, 'call', 'ok', 'approvals.approve', 'default', 'default', 's-dfa1778cfa62', 'a-2000625b2a12', 'local:operator', NULL, NULL, '{"millis":6}', 'm5yIV6wgexOcqzhYzirnPObbQKxZgfz0QkdB3qZBV7-GIAyzcsk');
INSERT INTO public.audit_events VALUES (13, 1798697350421, 'approval', 'executed', NULL, 'default', 'default', 's-dfa1778cfa62', 'a-2000625b2a12', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:44713","method":"POST","url":"http://127.0.0.1:44713/save"}', 'm5yIV6wgEcUiIunwQwyVknR5nvLlEi9Doqu5aP1fhpWSI1CifDw');
INSERT INTO public.audit_events VALUES (14, 1798697350424, 'rule', 'remembered', '127.0.0.1', 'default', 'default', NULL, 'a-2000625b2a12', NULL, NULL, NULL, '{"rule_id":"r-10d624891182","rule":{"host":"127.0.0.1","ports":[44713],"methods":["POST"],"paths":["/save"],"exactPaths":true},"scope":"always","decided_by":"local:operator"}', 'm5yIV6wglppd7u1f7Yej5xv3F-qzJl32fTKkzCisXl245k5WoKU');
INSERT INTO public.audit_events VALUES (15, 1798697350515, 'write', 'sent', 'POST', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"url":"http://127.0.0.1:44713/save","reason":"it was approved","count":1,"allowed_by":"approval","rule":{"host":"127.0.0.1","ports":[44713],"methods":["POST"],"paths":["/save"],"exactPaths":true},"outcome":{"state":"sent","status":204,"failure":null}}', 'm5yIV6wgKV3bmXVJX8Rt792sVGPmpBUL86zldos3KhvqVR4uBJA');
INSERT INTO public.audit_events VALUES (16, 1798697350520, 'call', 'ok', 'approvals.execute', 'default', 'default', 's-dfa1778cfa62', 'a-2000625b2a12', 'local:operator', NULL, NULL, '{"millis":100,"page":"http://127.0.0.1:44713/"}', 'm5yIV6wg7QcAsXP5SLXVRclgaNR3w8jjbRrAdKZGnS5tE7tvdmw');
INSERT INTO public.audit_events VALUES (17, 1798697350459, 'egress', 'write', '127.0.0.1:44713', 'default', 'default', 's-dfa1778cfa62', NULL, NULL, NULL, NULL, '{"reason":"POST /save: it was approved"}', 'm5yIV6wgliIk4uQnPW4dkA7CJkd1oi_0lHyKP4dyDze6VEnZNmA');
INSERT INTO public.audit_events VALUES (18, 1798697350565, 'call', 'ok', 'browser_take_screenshot', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"effect":"reads","millis":41,"commands":[{"command":"screenshot","params":{"save":true}}],"page":"http://127.0.0.1:44713/"}', 'm5yIV6wgj5ph5AWCMi4x7Kse4XghY_QMObyO-Ip3saYQwL_hIqQ');
INSERT INTO public.audit_events VALUES (19, 1798697350665, 'profile', 'saved', 'shop', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wgO2Nzdt5zpwbJlWaUxPPueJaoz8gUmQ3mc0ieVWCVAHk');
INSERT INTO public.audit_events VALUES (20, 1798697350669, 'call', 'ok', 'browser_save_auth_profile', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"millis":99,"profile":"shop"}', 'm5yIV6wgvgQ3uCn6HK-O9xHqe_Nrtn3bts64AwuK-ruALI4c6F8');
INSERT INTO public.audit_events VALUES (21, 1798697350745, 'session', 'saved', NULL, 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wgw8bH6QdvGGuWZ1VjmDnjHrdxREAU_QiU4sE-n8GFF38');
INSERT INTO public.audit_events VALUES (22, 1798697350753, 'share', 'created', NULL, 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"share_id":"ae6ad01959ec4e06b1151ee38f21f918","expires_at":"2026-12-31T07:09:10.753Z"}', 'm5yIV6wgHObB3pCQwlEnxPRMX5V-i8GA6LVDlxCPh_J-M0uPNUQ');
INSERT INTO public.audit_events VALUES (23, 1798697350758, 'job', 'queued', NULL, 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"job_id":"f4e45a7f74274e369b371c69a9c275e6","schedule_id":null}', 'm5yIV6wgCdVMOzVbPs6hjt-LO8KMmytnSo7-57_D1PfUQiFRd9Y');
INSERT INTO public.audit_events VALUES (24, 1798697350750, 'call', 'ok', 'browser_save_auth_state', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"millis":78,"name":"cart"}', 'm5yIV6wg5nQ2hklecoNCdwctWcujH4srMHTrsdtnsH46kI_SN7A');
INSERT INTO public.audit_events VALUES (25, 1798697350755, 'call', 'ok', 'shares.create', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"millis":3}', 'm5yIV6wgNfo0lKj-LVANd20VzjGvzLGhjwHfso7UT0GiDovsSAs');
INSERT INTO public.audit_events VALUES (26, 1798697350759, 'call', 'ok', 'jobs.queue', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"millis":3}', 'm5yIV6wggE2fkz1s8LF0rhGXheK4nCY6DSah2w53XkKxcbQIkUI');
INSERT INTO public.audit_events VALUES (27, 1798697350764, 'job', 'running', NULL, 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"job_id":"f4e45a7f74274e369b371c69a9c275e6","schedule_id":null}', 'm5yIV6wgh5vr8ggI-86n-Pa4mwzjN46BlTk5fneUwR8cGSILLwU');
INSERT INTO public.audit_events VALUES (28, 1798697350766, 'call', 'ok', 'jobs.get', 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"millis":1}', 'm5yIV6wgo1jrhoaYySQKCEi6u-kmL-WskP4CkAiRDfBR_oZIfcM');
INSERT INTO public.audit_events VALUES (29, 1798697350767, 'call', 'started', 'agent.start', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"model":"openai gpt-5.4-mini"}', 'm5yIV6wgfsiCfkgPK-1eemyuMY7b5TK2Amwj1m6puSAz5t_qQ-I');
INSERT INTO public.audit_events VALUES (30, 1798697350769, 'call', 'ok', 'agent.start', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"millis":1,"model":"openai gpt-5.4-mini"}', 'm5yIV6wgu2rg3EK6yo-sh6qfbTgyEkyXKWeCEnm2pOlcJ7I8dlc');
INSERT INTO public.audit_events VALUES (31, 1798697350769, 'call', 'started', 'agent.step', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"model":"openai gpt-5.4-mini"}', 'm5yIV6wggD-BVVLJL7AXC9q0jeDZm_kNaC7xL3QPdsdMxQ9TvXQ');
INSERT INTO public.audit_events VALUES (32, 1798697350770, 'call', 'ok', 'agent.step', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"millis":1,"model":"openai gpt-5.4-mini"}', 'm5yIV6wgmWdmEG9s5fQJLYA8OpMvPbpqkxhLN7s1gRwgmvRBBJk');
INSERT INTO public.audit_events VALUES (33, 1798697350772, 'call', 'ok', 'browser_get_session', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"millis":1}', 'm5yIV6wgDA8M-uEB_QoHwyZ409goUOvYGgpnkCcVBHbbtqNV7AE');
INSERT INTO public.audit_events VALUES (34, 1798697350777, 'call', 'ok', 'browser_snapshot', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"effect":"reads","millis":4,"commands":[{"command":"snapshot","params":{}}],"page":"http://127.0.0.1:44713/"}', 'm5yIV6wgKYSTlccSNTg-hPCpj6SKCJT4AvLaCQpDCxkS6I0AAIA');
INSERT INTO public.audit_events VALUES (35, 1798697350803, 'job', 'failed', NULL, 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"job_id":"f4e45a7f74274e369b371c69a9c275e6","schedule_id":null}', 'm5yIV6wgK0ZbxcLIecofWNmePP-bG1H4uzCWIvv2kv0jqxyFVfo');
INSERT INTO public.audit_events VALUES (36, 1798697350873, 'schedule', 'created', NULL, 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"schedule_id":"3d9955ac6d024d4da09b6a8f1d741016"}', 'm5yIV6wgSSPykxl_bRCu9X0aah1X2jxGVBewa5ClW-ksGklEb3s');
INSERT INTO public.audit_events VALUES (37, 1798697350875, 'call', 'ok', 'crons.create', 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"millis":4}', 'm5yIV6wgRLteSNZRtbzNEwX2XHSkD5cjn15BY_xUyzHLD4ZpoU0');
INSERT INTO public.audit_events VALUES (38, 1798697350877, 'call', 'started', 'browser_close', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wgBLwHfHNAqzlQ0Xo7NZSCLypv3q-zh_VdJ5KYpWr-hLU');
INSERT INTO public.audit_events VALUES (39, 1798697350911, 'session', 'closed', NULL, 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"reason":"a caller closed it"}', 'm5yIV6wgUnS1NuLmFIDexL-B6CNHf-lIuQT9TQlJD3JRDiuZNZk');
INSERT INTO public.audit_events VALUES (40, 1798697350915, 'call', 'ok', 'browser_close', 'default', 'default', 's-dfa1778cfa62', NULL, 'local:operator', NULL, NULL, '{"millis":38}', 'm5yIV6wghpTWm3LHy6bmCu_IueHk_DQ7y4X71jDTztsiCzqLZas');
INSERT INTO public.audit_events VALUES (41, 1798697350451, 'egress', 'allowed', '127.0.0.1:44713', 'default', 'default', 's-dfa1778cfa62', NULL, NULL, NULL, NULL, '{"reason":"egress.allow[0] (host \"127.0.0.1\", ports [44713])","count":1}', 'm5yIV6wgwEs4VZeai5mHkJ_79zTcrKzQdgpqfw2wld51nyc_b3U');
INSERT INTO public.audit_events VALUES (42, 1798697351126, 'keys', 'rotated', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"records":14,"files":1,"events":41,"left":0}', 'tjnDCWr7THMSZlsXayPqdhol5kSUpYBBDf8aIbQPHgM0A2m122A');
INSERT INTO public.jobs VALUES ('f4e45a7f74274e369b371c69a9c275e6', 'default', 'default', 's-dfa1778cfa62', NULL, 'failed', NULL, false, '18993b71902948568c98b3a0c2394570', 2, 1798697350804, 1798697350756, 1798697350803, '\xb639c3096afb3c8ca7c4ed3bcd443071ca5ccd55f3436b4babbb9e29aed15a9be4f2025df9e55f154eba82a23a3a9a90679bf12499f82a99bc5a9038f1018803277b32d37e634e08931624e5d3dc6251f8a9f55084db0ccd2454d6fb53c359a11ab4b03c558166f51e2d8b7eb59e7bd067eccc40c9f62be1ba181e892b1a7a087625311ccf4ec390e6ef5f20d8c44934e2623eab491fd392374dca0a9fa8235b5b96dc7b7147a9b15557f8e4740820621e69984b40ca45e05b6cb94928a8a18b7b1a3b2c361e69aab9afa81973c4db3657ee364ee9f0b9051a2cd3c8a22127627adca0304e6fa5366d0ee7569f5ede2b0a17cd40ee5bfc322479de3810362cb55c3e179cac3f1cfa35504b240a020744055e940f74e44a95a2d5705f4dae816b767df46a472895a3149fb8560a3a550aad86e6fff5d62964891ce92ce41d907fd8444b750fb00762b3a9497096702532a9ad51e7af9632c6307ba800bc1f0c30f28850d9716c02df261c44f51b13a003397b1beb2ff78cdc5822e365f16b03dbc36bb3ae5de2bcbdaa057af376a96d0c98f5bfa93233ff3ef314b3a3cbfbe9571ede1d0f73f6b571e1d991a86da31c3a50d3e79cccf924c4ce54bd3bf4fac6f82b12e80628ba6fc05706ba777d4d4ea4b5aacb2351e6fdf7ef1421814f01125a3d7f501438feabdf959c52b97668c21979f4d93af4fb0851dd3f9d5eebd5242da14f11fe85b1c21cc1f7d73c34f6f35f4ef86c95f49a319924c08187237dcc1c9c0b7ce5ed088bfecb1d7e08ca53b353b5842de23a41b9d1e14afe4added8d45c5080a00f95d7ab65e9b206a31a06a80a323b198ea267f0a30b71e9b7283a80175bebc66a5780962250c15466345647534d0e39547ccefdf1ce87ad6bdcf6b466ba66f97dfcea2d21327a37cc1aebbc10c793adb2ff3a21fed4621da5a229a9333d79b6847ab7c56954b97a26bccbf8c16bb8198b84811', '\xb639c3096afb60fe0b1705320223d55175c12e8b11640b4555806148027ae10c5d8f78e968734df1ca9ddb664c14d4e989043905af023cc25356efecfb70b30be379cee79870d293031960d5aa4d271d6011d8bfa78088a20ca00c085a7e12e79f7f7076698fdfe46bd1771e140615f34cd18b5ea2605d76db8c7ccdf163cc9fda7e238357e83d39be35de05fc47553e9d86cc0cd80159430fd0f9ccad3b5d799842b22d0e7dab7d936ddacd9c54439c30cc7a4fcdf48ccbeb07994596f6b004942c5ad84db184ae3cfcd6d45b9829bf992ad505ba91c13c5926fbd81e605d92ab53dfd28abfd0abd0175dadcbf55c446de636e525a05df4eeb07ed3d72aafdf5c12677742272ba66cf41408ba2159622cbb90d4af3d86f117bb2f411b9f733e7c74ad62932d19d1e0f7e351d045dd53f0385847b7cdc1f72a183ccc41744d31da7e7cfaccfef134d565ffa4e614c660ee3d1a6b3a9585f53f263184b9adf98d53c299d7670ce5509b6451ef7613dcafae473f467331662eb3d520a359cde00c48d046b821de035b3fec909c6f94bc8dfc4a1d7c961e96938aec78ffe93163ee377dea5e2846791ad86150cb86e998fa54ec1f10e8fad061a870659bfb2cf762682b8d5f8b818aa1c3b4f0165c0e59546973264ebd7a92c37cea8dbb4f85ae21494199ed73ba2d590aafae43655fb47dd27262f80456ef5a53edf20af7b6a5b92355cff446b68bad61f8a97d037fd46e495d3ad89143d3e2ba238074341e62d6b4ca4977fd5c0137a34c952400ad02328a19fbd84570cf56b75eff0a78bee209253f0fdde0777d5894e47c4991eaff934290a7a7148c2fa33703a1c15015d4e2ebad01ce2cb1568c5e3f8a0ad3847de02f00895d21e98df7b8f3c6fe0d1bc3015f95bfd03f236fb9279976a79f375444930a8c0e9b9404bf108dcc4365bfc3e6a1d79f1053ff0ba22702674ffceaea874ea36cce0f1eff16d8dc2149244cac106b143b6e77715242147399535488eb65476c1ac1cefc904d8151a38c0fdaaf0cd3fc6e5794b03dd7ac67ac5f8677beb0122dce0750db0dd41a14abea67cbf289cac60a8ce0c84dc51a88cfcd3c3d91364d3b2b9c6bd1f4cd1789a15f25a4ee0198e2bcdf6854b88b667a73d02b8e8484dfe3347dfa54c1a4a8a75de7ac86ec87fc0a73d330aee9cf0084a28fd3040ef073cbe27599379ab0713e82450d03225a6ea8c8429a938734ec82d3a58e836cbb538cf959e335be68a2e0dd22cff10adf9382e25824052cd22b33ee4d06e3288733654f9364ae60d4d3a812cf639d1608ebb30fa2e4d9decbd47259c763e113c68293f2334ff3ebd423337aa653ad3397299b021fbf7e1d2e93fec0e5a774223705ac2241de96be3959c1fd36c5a7ed37c83b8fb24889c779358959c0729c6cf10cb92db9042174d9f852f9921bfcd316beb1d496a3a4810e039699dc11c241e182919f27956316b5f041b2da9ed9b2ec55d7f7f7674b6fe94e2198968f6a2c17a5c6bba905ef2acdf0cd11aceda313e9a065a75d233461bf7c1f45956980973c78303696a711290bc6b2c5b75104979d53a9a9a90df38a094bdf87a8a6655df3e8298abf17f11b5c08c9b6874575c7afd515de6308d381fa43b9e1adfadd12e068c18b8b77d7722ae81985706d6bb9ea56801294bc19e4ddc1cebf78d41786436729ed6e945341748e486adf5192a078414a31fc4121f9b325fd7da7a441b01d1439fd48c4283934e652b85da54da31048', 'local:operator');
INSERT INTO public.remembered_rules VALUES ('r-10d624891182', 'default', 'default', NULL, NULL, '{"host":"127.0.0.1","ports":[44713],"methods":["POST"],"paths":["/save"],"exactPaths":true}', 'a-2000625b2a12', 'local:operator', 1798697350424);
INSERT INTO public.reports VALUES ('cleanup', '{"ran_at":"2026-12-31T06:09:10.161Z","removed":{"artifacts":0,"uploads":0,"approvals":0,"sessions":0,"events":0},"audit_flaw":null}');
INSERT INTO public.schedules VALUES ('3d9955ac6d024d4da09b6a8f1d741016', 'default', 'default', 1798772400000, 0, 1, 1798697350872, '\xb639c3096afb33a3b6ed5e3bbf1d573490a94097609b7ebc9fe8f79896efcf7ae7c96121a9ac5b2f0fa4e6ac605928e165ba41cb07a36785050f01bc0437b2ac287e08b020f45c15733df31e5bef2c6a242bc1a72d6f0fc4f266e7794867117bff2c73516d2a3462034eda86c78a38b2faebbcd1f87cca8dedc9c60eee10d63ac7019ed9c8d5a2a2110d4f3807a8a188b1f2bf6e88ebb9b4ea44bcf45d0d75e7b8b5b542f051b3f668b43f9f4a4168d62c5aa3eef9e4c3fea12b699286ae228f70bbdea0646f8b22666bd18c20f8525f9166903deb61e5a301c1f696329f951822c225b30a6cc811395f190b28d8ef22bd5bd194d2c8220f66991ac12ab40cb743c5f78043c0c25df138d1791943197650adea6349e4b8561648b0c288ed0cc737445f73cd7629ae8d4e45400eeeafccdbc88c8b41c764fbdd02bb0210a2fdcf04e1d01ce602118de5df51fb085fa994b87567f872be7c7eaac775ffc74d81002513acc79d0f0ae9b0a6b396fd9653495bb960e88846d259fbf00194c178b6569fa7203ae75fd65abd6e58cceba1665992cc2f72310a41836e35f55dccad93f9fb9678805b00f48c37ab687a9c2f68f521b67777eae6bb4bf989c6ba5f29015d6b6e9693010f5ba431612a0e7c9c626b6821ad1a3e9bf3b48316c3fe7be4625a0a6f2fb4d43be65d5737f61130c50312933442b03662eb54750cc3641e7ba594932d2914ee9cfe49633aa0f64ab5d19d069f2df986f7388f025a82dd9c744a3a0a60910082e3353873b65d6351f4c5d6376279ec77787a780b54f703', 1798697350872);
INSERT INTO public.sessions VALUES ('s-dfa1778cfa62', 1798697350170, 'default', 'default', 'sample', 1798700950170, '18993b71902948568c98b3a0c2394570', 'closed', 'a caller closed it', 1798697350911, 'local:operator');
INSERT INTO public.shares VALUES ('ae6ad01959ec4e06b1151ee38f21f918', 'default', 'default', 's-dfa1778cfa62', 1798697350170, 'local:operator', 1798697350753, 1798700950753, NULL);
INSERT INTO public.spent_tickets VALUES ('a-2000625b2a12', '127.0.0.1', '65121a20-0c26-41b6-854e-b93fb8d9d99e');
INSERT INTO public.steps VALUES ('default', 's-dfa1778cfa62', 1798697350170, 2, 'afc25194-b050-4756-91eb-526bf697a811', 2, 1798697350406, 4017, '\xb639c3096afb724d8203a6bd4ac24c35428882c743337de8046e6856ccdfd77eb7079f3d2b983d25c4872509e6e6011f8d96d83b531398c061141a3399eb563cc56537e7c831fcb702450fdfc8d05a1ee2cbde86f511d337810d633f67c1daf153b5d50bc93375b6951a4b283ea5c2cfad0235a148996b662cfabe8f4666f3930a4a2c4d521772fe6757ddc4f600083a9bbaad70cf3bcdea76b35ef738227ed5528ed7380cc1e47613fba3ce4b772857a4a1ac9708e07b966fc4a4fad139136aef7674008aec78f8f8171300fd98d87a47e2dfcd7869b50686eebd8c22462af8d7c7c0ef5561262b9b55b4ea56ad348086ca38f91f8277f0f8c981de101fb73a2166fb1ab5c138fb1f6003e0566f89555dff1e5f260936c02a6a1e272bdb79e4cb9d1f1d47aac0404a4a14a133c41370aca2db18bfc1a07a352c4704e267f7f1a063e3dffc3a2749d28c170408cd3ca7dfd4dc1bf83cbee6f258206aea809a2829ded93153221126bc0459d5e95fe33b8a0dc6b616313bdd8d870cb3ed6007cdad0962e781e762e4725ab5a8456494df3429074894d26c20bd37ec604be605dde5d75c3195c00cc0a66587fb51457b1e12d6b3cff68ce1543d44d40fbe5694adbfb3cf374d975c7a6ba7fb34d20a3f8b7728fa5de63ea2ccff60148fb4740602f08cd18785922b048aea16da56f8162d3545c3df8bb877dae54ea134c5dd21a4604b0ebcbc5c70988577ac9ec5a80f9866483a049bd778aacb76aa5662b1dd4ca1a769fce6bc4102afde4130ba1064b2ec0cef0ce2e46abab0a65ca52b8d60a4d855822515fc494ba4610323d9990947674511c5dea76b339719395f1707f376ffa9fb686d2519308a244b9b1a08efa3f9764c8b7029c8cf9dab802e2370b0ae693871d66fb6bbc5b4cef58309db94d1', '\xb639c3096afb1853d1891df83a5c8aa78533bf5da769ee3f555301d624ea9dfcd08ef01eab37f91f0782541195becd3542975b7123dbca084a10a95af2b844349aed81afdc97d0efb8bda1f13930157b0e92b797bc0c88e559faf8fd65115469973afed0571d370aa01eeb72f78d44e4ceba9b5e9299dc1792a744b00f70aac1db290092b2df0ea8f932dbaf6fc81372a81783a57ba598e5bd2ba74319b5e236521e4a31a53384f2a816118d75a86a01f7224471d6b6ef4d55aa51ccb621aad5dab3bbd0d18d041772a821eb52b2aaebefa07def0068e641cbcbcd994026e1681031d589819010900b6e1762d6552a47162c3d7423b5fecfff211265e49d2a6d1b3371f8b5a3dccf169e264c17e6b68b59cfca1fb2555b212a920af191b934838ef04045ff4bb8cf7cc9dd34338c0fbf8b931ee687148df5b0123d34b94e2c2d85dcb84d48e1ed45bdd10720f4324b278c336c1c4152233bc2fc6f1621c08c5d954be5a904cbdf2d07635cc77f0fb7df3c76f6cdcb8f67e7ae6c648b7360b1269ae83df7289d14705bfb570ad47e1eb0ea105ca097fe640719857a3d86983221d1dd9eb7793fa3ed5fcfd046c1cba45fc4bdab853402dc8795bf53188f00cb4222bbbc34fad1ae51a947217007f073538c626bc73d7452defe35cec0daadf26084349143978c28175fa024171b58a54e8f1f3b09a626b740eb5d342a7a32e523263f643279fb505d20fc29ca6b185967b1109d30f4d1ac4fe4208887db15ac73c006f6fda0d10def55ace681fb4d34e913c16ccde7585e50a8d2b76e66f9b0cdb6e7660da763afe1b44382e0bf4a2ffc0d18a38d521ec6fc049aeb688eae4f9e8294bf90129a2d6da22aabf4e0c59594c60c3e388a8c1bd820b0bcb64217de5fd85fff0e3f6d0db4a80fe3af2c9517847952aa48189e7069ca03729629928af828c7de03e5373cd98bb8cdc066bcd187f806b56cbcd5ba1f23699cb1739952b1eb470e178bf5a4b38b4fd6e1e41fcc2dca3dddfc7029972f50a59aeda10a7e6669af7df49b8692a100998c4caef85e4926798c2fac4485225925c425d35647d0ede5b5d83f2ec3f6318ce776c9a65141361a59e71e3b7c0d9cb65ee2657edc83279eb016ec9a285bb92310ce38f73b71ed09ca84891aef6bd7d276940b85be6ae00a6f55399dd70a44f2ba0cf3bca5db11ee401a9b45f4316b4c831e8dadbbac3bfcaa26385555ba19cbfbab88127600f31e07da72e77813f17b669960e94535c7d05f8e913b1c58c2e6e7cc8b005affe8b2a4be9cd47d27c75a4a870d4b34d07e7c6f87e09f423805cf8e0a2573c6b995575508b2b8bf1065edfb810b44653298e4ef717903c18968dc810779f3d546b8354dff98ff7dcc214b43a2b5759c5a7d80521c4f3820397a14e002594f087e79a611bb74b7f88a46f16d962ad16df0a4af26681069b873897fac70743df21f4d43648319d832d9c88950c68522a07ca11459c42498e9218a80f1f1ea51ff7a4686c8cd3712b79ad045872432be7deea6ff00eb61886a469ab105c8200c7523000181ac1f83e2407ad9e78b0d9e3c824b2525b8a51fce55eb2806ea03e27f1436fc4b9f80e001a0fe92bc1e0cf5449ff729092a60eea5816cbb12570a204c68003f3bf9d4128fd70d3c95b8f429a3af28f91452a8f2939e427ce50f305c8e785d0318cce9f0f7d7f311654f17ed2618567a1b467e4a55bf4cf44b9da7814724b35567adf5aa482582d9be132d6877d4c75a962618f93d80d965c32254ab3dba41652d72edea39e9a853f966da44e6c6b66ba93c25dd645179592ff2f38be7eb3872cf72bcd5cf155de2b7e000970139fef459948e907abf6b392c4ae933e5ef1bd7431197e1ff4942740855283608f5d0afaa27604eb47ec6ec2e8bd88d5baf671e599a4d42b0222a0f61217ee3b3d61079dca3584da5c5d5a4ffe7957da457dc91c99160e42286995613e870c31f1a5c72576c97b759e8941cbb00e7954818a34340bc30388effd0e44fe3b8ae817a39df9cfec0ae95a0590c48da76d3572812a4b608b3f455b01508e14eb28ac190edc4ea1d495913e2d3854a2ad9ac4147ff182ff2765975e5dea0e37162a4facc6080661de8ea470235d68768ec043a8fc5c75992c32463e54bf8e77225315621fdede83c265327a3892f2ec3565728384d808c7ba7957b1555728ecb0d376c2b4a5728fde7b8a535532b2ad1211dcdbe60f13e432a106f028053657e8156c80a807f03cb15adb053d1b5e127d4ccd5c71bc6946ac795f3fd8542defd61e5f8e7b452d43b4eddabda1e81d6a25be36fa9ab0a30b9495bf137259aeba27cbb28c01b0f86dc87227bcdad369cfb2c1ac3b9b664cfbff72827f81bbe6223e0ece07cb990b3f90960cd68bc32d06c8adfe7a471939335637771d644ead69833', '\xb639c3096afbecee5eb82d274b709826dbb8274ca02c0499dd913ca5534da4aa6ddf19bbcefb024d90a489bdb7032ab527a5fe91513a7ce5edc6f5fa62ed3ca2310000ad93d33ae676eeaf7de63d341abd1860c40964405a3de4ec01bea0ea245a4fa6e8bc96511f53220188ec2bf9c7b5e03389f350dfc61d0eec0482eb4c4c460a66c3f64f02fdb9ca8db405b26abc72ccf73f65eaf718d7bf4db6db79fed8d1d5980817ecf0962d7d89f60ba303bf758a07daa2667ef86fac4dfb623a1ca58e884e5d519fb23ce6138b1a99438393320db1be5a56c5879ccab86e07365b494f5888dde0bc60f69e0413479c8d09ec6f55d3da025cf97160fa0e5ac992400b78342b612c5b2abb97886b7b864962064542d1c8487aa6e388eec031394a3294cd6bacf679fd272266b870d11d68476e4628bc196c4e4d162d7945c7ef66021c3bfe785a8ec3718ef43ff23cddab17585036b4ad41d7f91c9e80121db3ba80191690bafccfa214ff057f80f29a36ac6ce6af1b3eaac6bc40d966a1ce9dcd5e71f94b52641f845b24295e19c6531843d5051b1cc3b6f66eebf08c4df353f508c61095954f5317189af3b5476021ba0a7f3b4925ce2f97dd543069a5409a62ba744a57269d870963c0aaecf39ed375057d26088bdec33ba87910d177ef11799b11efcd4a78ee85d66326e852856cb364e205be9f44c9ce118d69478299bc577b0f208353fff020a9d4a7317ec5aad31a2e62a20ba8f536616ef94086e8496b01687fdd00e86cb6f625713f744fd07186beef273adf23d960bb5a6f7649cd17863c26fdc3f3c8dc1ed42924e61c74b0adc9490eec71ce8e22d68462eb30bc316b6e5f1cd024009bb5580efd0e64f5f0918f26967df1731217bbdc8a068dcc181cf9d9273df047cfe2c04044e13426671b92f1d6432b7d13355ae4143c4e5a03696388d06fab8bf616a38ff419793f26d4ff6749fb1e8662c544696f862687f104a5df203b551558a2f2b26f577f179d8cb7b08f0f33fba3ab0e1b6079ce286be86902353731d42451a7109b175c53b86c8122166b067dbb0c6e40abb7ab4ec29b58dabeaa0f38fb3d396fca7c63a8cb67cc472143da4f7b363277cd136ee7fcf8ecbf84402d6c7b4b30faa3f3d18b95bce0b164b4684865c49519b493c6a1d6311e657143c1612852f5a0f3343c68d65627fa5dc71c238cb3ab2d7824f4d24b92a27553be452a6d348fae1a9635cbd8a7181bf64deca3ef070f64f9617b17ba7d04ac0718da566360a66234df16108b6c09904bbab8bbba1772ddc3e8be3efcf0fb00cdcb866061d257745c42e02aa780838b836e3edcf8136ed8b98465ed8140ed9fa09225a0a95811f59889dd94514bff2d4e635117808376b00b523878b6a108b0459e9806373ece35f387c400b660dea9cc0e2170c366a12e4a6a2255b47dfa0841a7f0234c6ca3e4e6434db82207cd06e1382dce785f119058b994988859f41ce1d3dbc6b7a4bbacdffffe952a966836d8255165350321383ef38b6885a6784eb15badff5fe7ffb193a1af0a275c46632600dac297d9b6f31ef7079d6617f49067dcf8be469e5d56c94d00c47e087e49a2aef239cbe37eec403dac4aaab8895b17a1ab68a8690287a387d59a11406e23e1c024d01b14eb636041ddcc59f95da9f711cbb463e5a05ea1bb99c9634a684f4c3b16b71a0cb5460aec978baffd95dd09a4e015fcf0a22148ebb6969ab44cf19e22baeba3b283ffd3863966dd49de09fd6d1808dbccb8c92bc5ebd2f58fcbe2d6b04ccff4483c7fd2029f49725ca0f0b50462ef9eee7dd3f48468aa9751dbb64b74f39c91ad0fc86fa14385d1564a320a0d8f8935061c58bbaebb674825042a79cb84135fb2435ada9bb6b93338a25e40c511a83c4f1df10ea20ea4741f048704610bbe2590345aa2aae631c286ff76d54f0cb0dac906e8f41ec8e03d1036d76c47e37863a9f2701ede1676c229f943570bfd4c9a10e9a5c330388c709b3c5647b65cea32ce0987c19c87d54d02290f9b65f73383851210c4b8a7010b6ed2bdc4377979cf018180c09c5278a02a318025201ff07b0c48637433d257b4872446ce58d308f4907ad876db18bc03eef50775d777bd521c6619b6f6427d4f6d756862bf5ea723aa2f67a5ba0edf9891d18dd8eb627987093e3c2605fd8345cf6c3599916554dc14ad6b18b97ff3fcc87bb63a1cf8aaf09705e81b2a25f9b26b48f70c2b363d08d2dd983bb20fc6d00e1a0ee0c735c04b9e496c0f69c7528003b1c27f9e149e68887b317107f4938f250bb3e2fbc04f1006e6a94645a568d7c15974affce27dd1f5c205696fce10b70af15c4daa46ca9889ba57a1a6880e52aabe29a528dd5c5aeec9948615c783b8a17f21a89d035576072cf87a4e5e40148e561bfe1d10a09e6847079163a7c7da7e39813c43711130be6b540e');
INSERT INTO public.steps VALUES ('default', 's-dfa1778cfa62', 1798697350170, 3, 'afc25194-b050-4756-91eb-526bf697a811', 3, 1798697350519, 3753, '\xb639c3096afbcd1876d7fbd18df767be86e3b332010bc20e5528cefe01ce6d9eed8e6d1fea7d5a4e8faac86a24f99d45ddcb7a3b80d1f0d5bab1288b1ce7dbe3a68d0107886d70a3a5b75db046c97f42505d5251b51029212b5d1a705b8e133e0a3e3da59e9ae40d7011badc74867c94cae403faa07f4d50e7676a0716cc1c86f453336006bab8a15408aa10ecfea7e988c0a1a01cc1d6920623d0ea09373cf7c72abe3e17ca64aefeebc60823dfe428a5545c7324d505120d24d9b742219df312d2c3c10d42de1441cb3a2dbaf5da92ad17cfa6996c47fd96edb7e7f27b50e4e1801f55105cf4d3258ff3089c39aa913aa5db0ad6fceb28cfae3f1e0ab9841d31d51258b0aa55efbfeb0e303018ba2710c99a32af4a3ebef38e6012e958019bc738c8561c4e24e9aa72c6aa003f3b05ddedaf2410ba3511095c5d22f392bf8fc3777f8e055008441d94540a2c80099ff50c297ae1d04a8b5ab0df93b4c499ae9874b059e57c7c92ba69efabd8d3a1db0c722b9fd5c0ebc164238f', '\xb639c3096afb18208d26138b38656771daf65ca79889eb8a7ab1344fce24c45b9c649e0f2c6c07406bc0f0c49297880af8bdcabb2a235549fec1535833d9b006d8413db4fcb035eab6f69491bf1b532658f31bcc279038a8f3b3198dedb59bbfd50005d21fdd9bf06602aadfa24bd5bcd19b6603d0a259887b3882d39161fcf0424101aba040c8a9d3ed9de1a480db967c960cc9932590d4c3034013c8e56f1e733b4b74579e6d0606e0bc3c88a23184adc19313e17b32fb36b720c6e60caf576fdf10bf3ff4f234195dfe7719d21472cade122bbdbaf705da396664745aae2c4aeb3f27a9c1ac2d17845a347cc34c0f4619cf41622c87ed809cc10bf5951cb27c2bed1b70927e24a2d134c65471d1ddc52c8aec681c69a87b14194cfdf7407589ff52452a91c6ea101177b0d28dd07bde5520d8fc47a427c182bdeae7db7cc7645cb0015e093e3d79903c64eb2fd02b3b2ec024bcfab9f06fc55086bb38c358a6835c7cc9236fa2345de87e21aa6452cc323ff2893f316bf6aaf7e75b684e01468f43e7c73824e07c464a39d0a68931c39d1e7fbf1fa4337dd8961d6f45a85aa2088b86c5255db54cd57ca78f6142dd23690ec59aae5663f2e30e59eff671f2091041742a99209ff294287729dcd9d5f2e165423f94a206680ae2a247e619d94596cdfe5108f2faa174780c8f5c80fe4aee954bc2bb6e5c7e9f0c9b9feed7f8a4c89d1bd72076678bb2329422156af516f07a624eda685fa0d43cb875ff0fc4d0d1529dedddd03d77ba04401bf7749966fbe0921c7a64f877be7721c1117c90a6ed3ecb510b709e671298e093a4eeb71d73acc468d1892c027fe68383d4cf95ba97ff4f45cb69fa310e9b2550ac365d10b8c7ad2f185c7e2bfa739ca600ac611040b3daed27c4eb103a54c880e97ec8e7579121b6d5b83bf721a0da4c745448847cd71a2cb7638393ac78a5a8f1a87dbaefbfbf929cfeb83df52037f8fb76261ce8fea5d93b6ef123bd407bbff2090c694e2b8c23b0a6681af6e1bd0e217e0fec23d201f182be06f1e8da34def7ae8b51a25880da2988fbbcb4c0bf192338705ee5221032ddf3bca676f52344812d280d1f8bd90f0517714af760cec03aa65e2339400ae465fafd8f930bdbf5dbbbcefe80bf5879098933b40b183dd80f520d830bbabdf5e507a57e0fff1f5726c8f8afbfa449d0a360fdf7bb5881a012b849ccfae87b23508f26bc5ac6884f39dcdf2ee8fbd2680a055d19d3d196139adb7efb2474e7cb28f3f1ddd7542c9b4e1a6c7ebbe09f0d74608608a7092238e88742e800977f0d74365e16c49ddc0c02e848bd0f3ee06238de672f89ffc74f39de2069118f9f8d9cddacd24da915614578802f08ac45e4f8b5c320c69cb47f91c9ffbec7138fd33de3aeb12559add186958fa92db48df5298688399bff79a4e24ab5ca3b3e6966422266034291bda5186216a1862e19d8d3abf77caa5a18a78818144809d609bb038c22407a29921c112ca2711fe29818ce4489e4c0b69d5446796bdd38ff6a7413b5de11caa6d8632190f6302f8e9eb34663aa5c3ecf966f4c8c2a60c6d2fd68967415c6b30cb3b124057b3e20dfa99db8ec747c24c92fe6fed360c8179a3790ac9ddcba1ac75d6e0c2e2ab4f914c6f65f16933ec2b0f2e516884eddf7a2c59dae317344b2a86c2c7742ecafe29ec1c436986531d5b4f25805e2e075f366fbf32ef6cac3632e8a1ac75ac7749ba265ad35292588c5c4f96232453368146a4e8f5bf8378c0cf0d62103bfa48fc842cc8ea3fc7c3e3271237cdbdf1ef96fd918b25ba2474fb6691b5d857cfae00c0ef0b6e108ac3aa4838b5a40343debf8287094709a19c57b20812ed3a40c331cc3013a6428b0db7ee5858a7962ada948b562e56e6d38fcc36406325c4fe8cbadaea122667a90e185f13855a2373dc46afefd27fae5f096f455d9a1fb6a39e256eae89f482f386b29f20bda586f29d366cf53a6171dfa21f2bc4358facf5b3c802411076db97fc96ef5132ef1d0cfdf41db2131df906795411d7a8a1baaeb40a96e6deff1be788fdba8123c94de2710cceb54cce2438a08aa09dd7c3149a59ce115b948c425fdf9e9e17578ea88ec8810ddc5f5f036b810c743b42695ddb0f43864d72b28556e305e2fa175d61e8adbe50bfd701cce0084d79ab659aa602948880ba49ebcbfe63cf523b8932f13729adb90f325f48056aaeacace5b1511f3fe455c3b881caa8aa7888f7e3f14d78300891dd8910c1a7837c0a88d075a3f6f9d288283defc47f047528d4e1c608ce6cb0d0d979ec50a7e8a26ba6274dd8dda35839a3a0729a4f46e08cd8f0f80383d9c24eee1df29b772ca587633512966d3875b6e8ffdab1203e0293e7f788147cc2004cbac5f8a695d0ded04966d6bf30fd1a39ef3074a9ccb51875c6c1c4199ad027f5be2bef970abf38e', '\xb639c3096afb22801fe6fce1c69e8a7dcef87e88685df89f1e9df3b86fa879115891061be58f855e42fcdcc3fa9900d58f8aa64076e105ef88b50a726ffeaed444edf653ef358dc62eacbdba20d110e4dfec06896310f8481b932776bd58a5b89faee2fffad6c799e7fe0b1c8e6c17411bf372fe06a417d6258b22383c063163c62a5379439b48c061aa4b9a6dc0d925982f349a22d0d3ca50b92d1857098b824cb356c58e0822ecc48ec1710e22245488665e901cd53651163a045e6463e5a043353b9ada49ad8ded78a99243e5c85601ec30698a4a8e4201593b9a089fabaa258cf128816c16e660177994b3f59f8bfbb6d42f7e056ac14d814327af44acd620c60e28f6f185897f459ba041228678d3618ebe549ba64acf16ea65ad32fc410454f36966f6cb4661f1c194b3a9a2652bbaf6c6f8e5dae4dcd14e7adbe624f1facbe23cf4fb434f3fa0718d98963b0ba1009b522eb34fbfc2bd68523aecb5e99b8cb6f86c4eeeb089a43477eb06d0678e27452ed63d884df4f302f48f0b7ad9a5aca9fc3e47765e1c8795d3f828b3bf73319e8664d9b274e8652347a167a7ece4aecad4d7690aed177c0f8218ff4edfc705c7310fdf6db2b503d1096c2d777bf2c5f2f630d33243fddddbc8e97a0a02ddc6bd2eb487eb1d1e493c52c2f3c265e16a4f2c814f5c8871c81b9c04ba6a29665b9732ed8a8e25af0f047955939214c60a8de7c5b8eda2bd32c5d8a592f43a64e454868d27584f90e3eb5d82e296156ca47ad450dde7f5b312bb71d76d070845d4c173a0c2efd8f25d5daadac1913dd367e30c9bc8ddc05c3eb3f2277785cde9331c40b6b3498b9fbfad1fa21ca9710cf43f1ac5ac248c617457340b4e5c4756a1c84dd806ae9bbaf1a4136ec19669b5b805214058f462df54ec9974a5d59ee746dd9213efbd792ee5c53889d1297f15507ea2f4becb1f3be4eb813bd3047d2a969d37fb0bdafa9733341641a2929f927cc2efea867f69d66523e88d7f0efa393bb32deba8db95da5fdd4f2ad9c2ce1258017977d2e5d901a5359223e3e046f3c7cd9dd542e3909bbdbeeb93f6a7132e9e4ca167981c2e2acf048ef9e2cd48a542ff76fe2535192af04985770deae75c76bfb87b5170d56444274f5cb6a09df061dde33681d256a8c914ce41847e7db83f812e665de5aa9834a0bad84258ad75290adf0ab1455a0bf2e6a9b5a2e471a41376b67fd2e4ba5337bbfbb076bed89234bf54717b8e7e0a7c983c15600914a62eef81ed5716e27142bd0f0f899eaab844f7f6f5049db44a958a6a8d45f168eb105a87c9609bec9c203e2c480cf970d4b8c9cceace05c7ba01418ac9911cc10763a3006dc0cc27d28969c0ede93e1b63cb81a0fcf2d06846b62cd319dd884dbd1d442ce977cbe685048200c8598754479633ddbcf53b3e9046486fe53d00f8cd180298d6e35239ad1a65b41c3973029481c05cd9b3e58d51658b6eeb84ec7aeac775666ba71260fe917e4f459d5986833574af55e8b7cdb77cf88dd3ae0eb25ec403da19f7ed1d25312d480cc0828802d5d58ef2256f4ec702fb5a22a9c015d25f36f58d6dbc10803744e4e3764b64bdc307a52e34c790309c52c73e3d7acef6e185710271eda32562d55eaa9902a86d68adabe1fa619a488addee1cbbec637a237ece1ce417d2f9c737d337a70e829185d2422ea2c2ba58911fbb35de2f5da9e912dd381e50fda1e56d05a8de8efefe8fc51cd1d8407033f6f14ab7abf85e25dc4fad5cc696f2e94949bfa63e32be0363fa771867aef7109c3223a3c0a720d8854aee7d3dd52f84698167f1eb4b577f739131e5f35a7d64b85d41ad2e4447f93cf77e9f5817ace317e18cd4bc2fdb821d3e91479e895f4efc58f572c1d76a493f5bcf3ad327a814691eb29c30992387f2b1b613477876a01b30fee712a8c8242c3821b2544cbbc2596e0c977e590b01981c35fc200868f3cec5f5e55126be3bd0042f1d08d35f97149dcbcb274e8a592769a7b0186e8d64f0c4641464cf00e1c27435fa8094e4992ad6e4df55598935ebcdeb4cc4117ffb540355f0a99b8d368b6549cf422e55d3d286eedd46d13a4ccc1af1c1dad909008e7b52748a96fd00e76f5128059fda0f2c382455d0ace9c6ed21dcbfb5cdbd3db69ff75fd8679fd4876bf67aba006e613b5a592c9ef6d86e13ddcf03814efc01c82ea21a5252bf169139128495b2c0480f1c86a787fd4301b21f181dbb4a4c9aa2f1550784d13fbf6f859483f0a819c0a0eb962830e6c0cc6c3ab900e0f74c1b673ea3a08cf665062edd4a40bf291b38ff59d0c2df210e4d1cfadeb578a9125c33ca48c65b42ddb5fc861dd581f39706b72dc2a4113ab6301fea28cb78adeb7751a6c7a40efc489c62b45670c8702642c560ffc881a56fea24ebe160f3487e7ad1b4c1f661079239a19cd2b090086c8077');
INSERT INTO public.steps VALUES ('default', 's-dfa1778cfa62', 1798697350170, 1, 'afc25194-b050-4756-91eb-526bf697a811', 1, 1798697350321, 3423, '\xb639c3096afb3f26cd9c4c1cdba7a96dd3464d66559c8537645a75e72bb9de83c3ff26c4e9934e41110e03e9e2712ff060bfdbfc6853bc3f06e6138f37a5eeb3eb2ffe9e9439310782e372f0e21f4bf713efe2c48dccc296a5289ab068fd2d642726fb75015b1bc19e67c299bf5e8451a26c47c3313b8f7ec1e7cf29fe95a5e3dffad94c3e839ae9c0667de812c49e24fe0fdb4b862978f716b62341f6fec6829644123c3ffe1e90a1a08b1611f664e3fbb4bb1c42dabe9394680f6ef4f28e34647a871e87d8bbfe4c9e2ce461e5b23e8391b43aeb9eb7b3e3ba199a28d27d3e9544d9ae5e1963ef76f86f9574b849288b912edeef88cbf66231125f403ec64ac66292a2805483bccd6b7016991ba91dc3eaf87655ad70b40040d3962f5b9d13ba9f3c3ecdf5073b8f1791b1bde1989ac10189ca82f46966756b776f734fae6459f880695919869f60f39f8d4aa8ecad3c3796658c7c316577e2f6cc50276ce39c8d4741a3fb2af6a2ee6b608e41f11430528bc46ab7aa8b1fd380b78dbce300ea0460b2141f0259098df75d6471cc15eefaa0ae5d19d34db74e29c81bb6676ac2a21552ae47ce2f2587750ab114ce484c068e5fdc112e8a0b40611242a9870cf7df7b6147ce17885c4e884e109d58e38aa1935b1742445042ad27b487d626570ab4be4426ea66da63e4b1b58010c6064f95b598b6dd1ac2a170a700b335e3c6ce29d98f71bde2842c49822701afdb0d7606bea66f5617c80d03286606ba2c0a8ff3be062a5770836c54ad433c35', '\xb639c3096afbf11d50dca2d2eb9d3f7290e936647a8cb2ad18ab8c867cbbff10502dffe2c30657b32112f49659fc8d70aa585ee3f7b605824ae3f1d8504bf200e886d88bc7d9fceee898ce69a1119058e3b6795cde9fa4844d1f3ff422c7f6a77c0a1ab8d73940c32956bfd268444d5840bf036bca740948e0cf37a259ab6392e651277cb02f16a3c19674dd30f3c80bc65bd19a72e3989c5eebc12ca0997df935a1e53d06ba93cfe45bb3ab1ad0dc5a9990ab3fc4438ebb770976b8fdea2a457b42fdfca56c8622982be475861a31791c343d898d42c90ce47d576fb61d7e369b973eda77972d14594e609c0c7c0accd1a5ceee947919f413829d4c3f4e411c5e6771d27cefd19838aa5a76546944dd47322a990823fcb648cf79980cf26fbe72ef058780cedaf1119ff96a92440736e26c9348c430717e0f9d456120dec41856738fad81c6569dab6466ad44d7798ee59bef6e97166b0ea08c954b9b7fd1dcbb66957d1a76e97829ec60194206c582afc472e3fd43b7c4f005825d57f374d7ce2a36fa17e68a5112bc4b196eda8311f27ac1cbc5476eb33fb8e05574edd74df404f55db397c1db78933acd92479c0e6f9ef3966a50171aa4bf438ebc3804c78f23a6f90b226c23ea10a339d8c9d0cd067f92e3da775c5e77a81a93ea7b32b3f40a9026b5ab0f4f3b5395caaff01df88ad0ac8811ec91986f08b8ec1012eeb1a19608cc523a41327fe2aed379bb72c73234c8b9094e6781ee4e90b11becfaea1887f9b9bb5cd6d1afede81882207a6db0b730259bf45054e572d2042e28f9ffc41ecc7e7ccabad2ef03da290f5927782c78423aefae396dda7bc2cc9d01554aa9a4d5e3bce0587fd4ff94d77f35b5652bfd4abfa7c0b792101aec1479ffc8a52c3c94bf3102b6a0a6917eb1238e0ee2c85f96906e19dfcb82780b6fa3290bfc2cc444d0dacca28316210a2d49c3bbaad80f61f4797fcde7284f0b34e73b61323a3ff793b7f53f36c2e12f035523b36a4b8e92e8fc975b68f5f44a8c535ccd5e0fd4e837102dbc5d269944409789b52987f9f86323bef81a7620dd6bd80df4b7e707de4f5dcb636ab72989a26e7a9634306e44f358ba28fafb0bc9ebec0c243e6184a70c397b6706a77fbf1f1dc2aba906b9db31e45a41d46f3f6d7900b2a728ca4eba622c8db7de61a6aaf02c0bbe3e9139b09427b2d6254a843c009e9def061057a69b0636a2f7be3da33c3b008fe4a083fccc4d1c5727382653b9172173a29fe0e48990e48eba27d1aa632b9dd2781a3c34ea3b6cb59aec88b183dce54473f322b932654402c7c3b42109d905529df787464dcb149fce1ae5fd4b12ef8589d2003469e7b55bc74c3b712c3512b2f77a198fce98152aa59a876bdf062cfd5cfd42549cf8ef314300bd58a572b6b9e063ca6e2db556b268c8ddc3bec64ed6d8926af63de019e121c07b1c58317a32958fbd50e3b6b3caf7d82b9964a6facd14f8152fc50989496d5dc0705391d6d7d2f0b990e8b73cb05a30e5f105872870a801d38d9d6405c48d1b7415b6e05b3951d0ca4db9d603ded815d3d02d32267dbe80d00d55e640fb62f43d299df1df92c17855b9a1480091e93a3344ca15302df9efe9727ba7da117828890d125528d28d34b1be848ea6e7e385456b74c05a5f6c0ac94bd02bb965bb0295608da5345f94834cb209024c6e3ec407693cb54ec5ea00868d112ea79e90e2c1c37fc5c4b18c1ab6c9258c5375201426', '\xb639c3096afb1a2edb3e2405200fa5648bd3a6f14779354c5233c1ebebcaaebc76a4849b65cbd0c44e426573a26f0447d575b52234696ba0284cbc87df402ec2d35b5d25227d6e1ca211a989edeff8e4c3d757e7eb0d60538cea63a4a5b1e829e5adfc4666fbee4d45a99452cd8e8fd07521180ae285d882e60a27e8a176734e7fd0430032b6c688175308b7b3d48101f4a2224b92343a8905073f7adf66cb1dedb582723675b7533b8b3cc20f8bcdc3da6932a0b1bd6d3162837fb9fa7702964e1e246f0d65d70a0288848904009e7420758274466db2dd90a39bda8ddc7e4e21b9a8ff62356a556ce81e6461eb1c5bee11a5f35bdf7209b71bad0ef1dbdcf08c9bdf6e5430b76d870c0dd35aebeb7db150bbc6804ce9e32d2ba1931c583d4c04499a56278eec39fc1ec9d77da912c608ce52bcc660ca0d24f2564f7af9214118f47b007285882dc903577a7e0a00049f0be22105ab297d3cd73e829a03f3bbea1fa43585e426ceee300625ee3620da41c283b3b4a14fe734d907a06a21359d39cfd12768cada4d0ab06d9e97fab2894735a8d42f056efe39ab2d2c5d3d91109d0f0c8026922f64c0f5f2c8897ca399bb65ea429a326c77b07568886b665037dc6b167c0dd725f158eb6a829b9ca5e10b8f7a8cebc85ff98ca66ffc5a93ffccb8ac1acd095612bd89196cad98aee41dc0bb5ac3cf000f5800ea02f6fe48b9998048a1e73a9478bbda34ea3b5560f20002e1551005d0b79c5d7f79cebfd439ac35ca60abf5fe5b749b859de701d6c44e1441516f0ae80e12acb0af673ef33afde703195475ae1fb5e230f00b5d9281685f620aa3a2793bd2f3070b7cb5b7eb2d157699c3846993812063e6bae01908b72ddde3bd951fea742f39d242d72fd2c6f628d0884e90a3686e0b68465bf218747403834ecd8678382977fc6424c9c11ae10dbb5c4f395bee521875069f51241c8bcd369fd8dd3f53ebb3d159389f32fb923b00786450cb9cb3265ab30e009beb5250403ef292e2561ee6be36038bf0792d3bc0a79029c2d599d203a833a1e7b10f9d471f5676b5379b647fa41c95fe06130c2dae4a59ef254aa1ce72a2027edaa1481661d20230eab50123e1fef849beedd2e618cdac7072925c9516128f3d84625a056318135857e043588324d3c608fa71a570b175986e31685942e5ae86eb69d5b5bdc1398761bbd64815ea9e699a4b5fe17f309a993fdd53aca49777c3983ac3a897b2e612b9396c9fff995d34666119f3d554e10515f7e3c6755c533c09fcbe30ec31e373e9cb8ea97ba83d1fa1ce37136945976c6070648745a6f4a6a29cea86fe37bfec6b09eb469b2a347611417e6b790a8c7987a502ce45d758b0ee896a79c2bfab1248cda3b199313a071eac434d39008533d3fd7afa3319b179a512e1b4bc1a61b87d73ff5b5c4c24e6951240a3ba280f751bbdd6657bc7a6ee63bbda00dd244b4003c6a7d56d9269584d72fe8255f518fe9177c87bbe72282153e3b463c4a4cb357767812c3af32ca261b205f68a8ed960a4fd960e9983a8e6325fc49f82c67244c2d1ef2232bbdc7f61a62481f2d21a233fd68d989b8dbd101e9fa96639fca430e19db0a1038028643e2810ce01c35d816d31962566cb2db1118366034ecfd51801f495af8cb3ac8dafbf4e68981412131302cb391c2988331a84e92197192a4acdfc2edf0c6eba04234616612b1f15042630d85f8fc5b5144348157cf184c468542ec07594c67e628b443eec67d14bf9364d113fa83cbacbecc74e3d3069bb84ea88f754662031a80f6f1911e5dee83e751bdc9a8e9103ba738b205ebce655d01f05b3b0a84c62748aa19c16f4fb9f0989f142af355c365a53b4c2b6aebf05888058e230b2a73d1e040ec5f82a4d79e02b252d8ebc81c8ee57b37de31eeab10ffc8c236c390a66b2d25a12cc259393054fa302d297b5fcc2bbfc9a4aa0bd88ca133a0ea5d12c4f7c5f67bbd7897573f42162d5a6f05c8b402f6b38bba969a8142840288ae057e86ae657ee23d83f6be0607ebf48cf0e94a5bac230a9d7ac9ba2c7443671d8d91196dfd79f33b48d58a53c8f3642ce42690f130f6369ca68d5a0c47ab818d1a1bccb973ebb29e990860d412b4c1ddd00492922f1301dbd52920bd934591d73a45f1f4e298453fd06c421e38c9286f62a9809d91cc39c2cf219ccf25a93603e277ea7aea25332ddda87ec4078f6fa73ce99fc18985f99986838d1dad1fb3f0da4122589f4cbc497a0cf2adc0045ebde7d91da3a6b954506b8357b34390b3ad297e932f403621d493600d37e6ee546f6dddfec248e72874c18d5fcd14ff20288c4604d4c61a9c9bcc65290c3b32276e3e8a63e6eb95549297fb3d5fa9b043253d702671e4fe3b27ab37cf8ef585655657a2ef1d74a26e34d78c29ca8b6ffd63ba2');
INSERT INTO public.tickets VALUES ('a-2000625b2a12', 'afc25194-b050-4756-91eb-526bf697a811', NULL, 1798697470428);
INSERT INTO public.vault VALUES ('persona', 'default', '', 0, 'east', 1798697350158, '{"server":"http://proxy.test:8080","description":"","has_username":false,"has_password":false}', '\xb639c3096afb8d61d5a6a139c8b6e2a8742ebaffcc75a9f6bed1768e1e32835a719f5c15653f6acb56a2b902aa');
INSERT INTO public.vault VALUES ('profile', 'default', '', 0, 'shop', 1798697350666, '{"domains":["127.0.0.1"],"origins":["http://127.0.0.1:44713"],"cookies":1,"local_storage_items":1,"session_storage_items":1,"indexed_db_records":1,"tabs":0,"earliest_expiry":null,"saved_by":"local:operator","saved_from_session_id":"s-dfa1778cfa62","policy":"default","owner":null}', '\xb639c3096afbb5838efa951404c4a26ae9437952be041bd65b2bb8985c9c6ffe2628f564c64564b4a85fdfe83b30ea1d0750b9f27b87db2297c82a35465580255b2e4f26ca349537efc8a9142c556b385e3c45ffd445f4cb049933f1f9e9bf796a83e34f19040a74422b71979b13be016c8339bdf3d6d0c1d9122f16ed929ed91a28370966a91cd8676baa76922be2ead58de2887e0fd850b021a685e80e432204962b5d3ea983f7e63dd50b4ba59dacc5921b19d3202ed9a07d1e52ccded597cac66fd0c24c9e8a2817097f3610e2776129333abc363a85681e1e8233c395ba43d7cee9094a5d3ca783670b8fca8ae0ea4c3c6cd8b7b2d5c0370bc5bdd285f7694399b07835af6bb567cd5d9a74e1df089164398faa2220b17eef8da6c631240b1a58de6c602efdea5023f0e0719d2fef96446c65e0b21d66f7c0af86b14787e9a687876156352a255e7ca521fe0100cf82cf54767314593cab359fc739e9e932b64d76b80cc19dab30ea27c8e983b34d9669d9aa2524d749a0777d5f9e6231805f1dd10b0b990b044b373347c46ac5e917eda88e9b9ea8701be42af03405e597df114887c018bc51180ea2ff0390e628481ec003133732254b8cd9e55c79beff0d86458317aa3da7a173ffe7caac666c459d3c932793eb9cccea72c4aee26da4455a31f0541a5f1fa01f83');
INSERT INTO public.vault VALUES ('state', 'default', 's-dfa1778cfa62', 1798697350170, 'cart', 1798697350746, '{"domains":["127.0.0.1"],"origins":["http://127.0.0.1:44713"],"cookies":1,"local_storage_items":1,"session_storage_items":1,"indexed_db_records":1,"tabs":0,"earliest_expiry":null,"saved_by":"local:operator","saved_from_session_id":"s-dfa1778cfa62","policy":"default","owner":"local:operator","auth_profile":null}', '\xb639c3096afb3c6e08a31f16dab632d740f589ca673e25e9fdfd5ca50c16f29b2d11b44c49ae2861b939bba6d9c5a47b9548bf96fa0bf69d9ae8d29ef34dc1d7adedcd12c492e0134891bb5bad5298820d8f2eb12e1b02bcf448678338d6c584359c5d5f540e7734018d13d0ea3ecbfc6f3dbb03e0366a7cd9fb605cf048e45c28dcd8ca54ecd2ba06069f30a87215e6ffad8f0955e2107fb7f08b8b683d9c819f33007ef9a98b071fc685f07732ba7fd575c15174ee734d36f8030a15028494d12d48e60c0b52be7bc3cc818cc898934cf654143c19542b3b87234f4408b8fd19a342242aaa575f5cd3fa865de4f66ce5c1c47969341364c445ebd1dfa2fb2129789551fbf5b54280505b947128a3b80627b85925f8ee92069f37fe9a8976ddeaae9ea779a85f9f18a725be1ac8e1c952ead14be2063452aad2ffadb698829112d777830651d3aa40488c765bc6eb983b410d8f9eb67a91e8847d49cbbb683e68d50fc57f4f83d8c5a8e319be2dda13e8ce2627f36dcaa02d6e2008d58b972e053b5b80828c1a18cf2af7fe0aada55a3098a54fdcc606f780523e6fd6fb6781256399c7a323128875d0a91a869c846b1c553f1005976d3aa138ce668de7100663a5fbbfddc2e08eacfbd6dd6df706162db9cf69d90c128918ce916694b4b4eec2d430bcade000737f26e26f');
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
ALTER TABLE ONLY public.spent_tickets
    ADD CONSTRAINT spent_tickets_pkey PRIMARY KEY (ticket, site);
ALTER TABLE ONLY public.steps
    ADD CONSTRAINT steps_browser_browser_number_key UNIQUE (browser, browser_number);
ALTER TABLE ONLY public.steps
    ADD CONSTRAINT steps_pkey PRIMARY KEY (namespace, session_id, session_created_at, number);
ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (id);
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
CREATE INDEX tickets_by_browser ON public.tickets USING btree (browser);
CREATE INDEX vault_by_session ON public.vault USING btree (session_id);
