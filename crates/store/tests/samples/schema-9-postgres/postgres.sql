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
CREATE TABLE public.audit_batches (
    part text NOT NULL,
    number bigint NOT NULL,
    written_at bigint NOT NULL,
    events text NOT NULL,
    signature text NOT NULL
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
    signature text NOT NULL,
    parts text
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
CREATE TABLE public.audit_parts (
    id text NOT NULL,
    last_batch bigint NOT NULL,
    written_at bigint NOT NULL,
    signature text NOT NULL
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
INSERT INTO public._sqlx_migrations VALUES (1, 'start', '2026-12-31 09:34:13.162064+00', true, '\x41b7492a784e713e2173bc96997065814b173607f3c441395e9da0d8b71f3a1ac68e2736f439e71ef95ea91ba6b93f67', 65271033);
INSERT INTO public._sqlx_migrations VALUES (2, 'logins', '2026-12-31 09:34:13.162064+00', true, '\x403788ab8c5364cf556f105afc8d146786eb871450b586e36208f8107cabafdfe5b5cff46f14a38c409e4b31dab02877', 8529345);
INSERT INTO public._sqlx_migrations VALUES (3, 'watching', '2026-12-31 09:34:13.162064+00', true, '\x7ad760422322008f52d16bc77f2bcd7d7d11d885fe9993d15b4e10d002b84492a4310922c34a47ee48d0d232c9d90c34', 13584458);
INSERT INTO public._sqlx_migrations VALUES (4, 'jobs', '2026-12-31 09:34:13.162064+00', true, '\x85d8560416d7cb6c9ea567221fa8410d5ee2357f52fb9e6e1d25ef04c978018b66edeed9d54e41c9d9eca57aa002f82b', 31402779);
INSERT INTO public._sqlx_migrations VALUES (5, 'replicas', '2026-12-31 09:34:13.162064+00', true, '\xa55e4d23a7b818abfa74a1033548898593d0fd817b8a909efe5f96b0467a4d8b0fe2ff6e134a57b83eb37be89deee4b7', 20824399);
INSERT INTO public._sqlx_migrations VALUES (6, 'acts', '2026-12-31 09:34:13.162064+00', true, '\x19ce00c7d6292c7359182c4aeedf35c16109102d092e2d813975c3fb77b1fd45674decd1a5fcfc8a98c88b0303c4a05e', 12875961);
INSERT INTO public._sqlx_migrations VALUES (7, 'owners', '2026-12-31 09:34:13.162064+00', true, '\x3f37e402dee4a1cc956c39e04a95b656d0a6b3da8a593d9e30b0f847d6c6cf16d58f98bfa1221714b689305253ca26a3', 18815478);
INSERT INTO public._sqlx_migrations VALUES (8, 'standing', '2026-12-31 09:34:13.162064+00', true, '\x4d5968d79fba916f16377dcb14d5963fa404d49b1f361151be808cfea00efe58ae3c1dc9a0dd10d5a636e1c20d8ce129', 20023289);
INSERT INTO public._sqlx_migrations VALUES (9, 'journal', '2026-12-31 09:34:13.162064+00', true, '\x882eafac4b05d8d3009c2fed212d3ad9636365a7011a41f40aff46501f3cc068c9cdcdb1da2989899d6f9e103c06c860', 6624930);
INSERT INTO public.acts VALUES ('bfbc5bdd-f30e-4613-9845-6acc7f748a3e 1', 'default', 's-efa854f55624', 1798709653462, 'bfbc5bdd-f30e-4613-9845-6acc7f748a3e', 1798709653605, 186, '\xb639c3096afbb2115f6a5adb74d264586f698826e4af028a02d6d72358f368464892fd179450a9861fdb23bf0611a3b12495b39f6534f68f4b8da6e97fcdf6447310313a198b262ba278d98ba3fe605f0222cee7128866dad75e1c18eaf967b9cd172a759d67993c0af16fb2a78658fc78f44c9e6b9e39b087b23b2831579629b148598333e695ea155b237d44344f583a0060ce19abfd5b577cd698a0c38525173da6d016045b5d20d7b8f7495b3aa8bbf9751235f40c3ed95360edd0cce8c44c1c43891289f9fc94b64e3acf864b36a43ef61b00eddfd83efd86a7');
INSERT INTO public.acts VALUES ('bfbc5bdd-f30e-4613-9845-6acc7f748a3e 2', 'default', 's-efa854f55624', 1798709653462, 'bfbc5bdd-f30e-4613-9845-6acc7f748a3e', 1798709653605, 131, '\xb639c3096afb389ce998c66e0696072689080f7321c5c639187837a8207e707b634b3292dd44fe1f5ea0ba002cb1b44beb0068676fd9adc573588a541899492064b0cbcdeee15f90526a8b9210c3b595c9df053c9a365c24b27db19075cd7a943793d75349c28f05cade48b780b8a8105ca4951b18d13c7e01e2f560c0319e999e22b1ccfbe5cf4def4734aa78106b29da32d8a92f33de56ecc121d36e3ebed901b500a012');
INSERT INTO public.acts VALUES ('bfbc5bdd-f30e-4613-9845-6acc7f748a3e 3', 'default', 's-efa854f55624', 1798709653462, 'bfbc5bdd-f30e-4613-9845-6acc7f748a3e', 1798709653805, 266, '\xb639c3096afb6746cdc001a5f6bde901060ab6ed5829d46054241bdaf05e2ddc137516afee6b3d682c2744f565f787b80f1e090b7e7db4da30a27841c3d296fc349cf5999e38bc879c9abe5ca298cc25957453bc7e7092864381d026fcf8789e34c9f8aaffd6599644a0cbf5d9885d46c9bb0560507e1e6e5c71f08def6def8273e3e42341cce503a040cd75033527d89f8a628a163c4a347702907a31f7bfa5da2f68703e69eff60bf7e6e31585f04522af8f7ba642d0dfc6a442e71c4ce33cbcc2d312dd5cbe498d42b2d4ba4c0264c183092104ab28ba5405ff51027ed48a28717723a5cc6b821e3591b8b6027f25e281808284d265f607428d77f881eefc3bd72e9dd022775b726e12c2e76c439289f237ee37471fdc07390d1a9dc09c55d7f522e077949e6680d6642a');
INSERT INTO public.approvals VALUES ('a-d90d617f6500', 'default', 'default', 's-efa854f55624', 1798709653462, 'bfbc5bdd-f30e-4613-9845-6acc7f748a3e', 'a64c5d6c8c0546618a824d5121568b1b', 'local:operator', 'executed', 'always', 1798709653696, 1798709653807, 1798710553696, 1798709653706, 'local:operator', NULL, 1798709653713, '\xb639c3096afb385256da81b1f9defd3bccd23d534458e7c89bbdd4b987e3a1023e204cfa662f19ecba0879be775489b6ccf4fe7115910ddffe89c15cbd75302e762455e6667073f51a6c6543368e4e06de4b319d7e37d925bdffe5c479ffe993eea666c4312fe1c4afe7af8727e9f8e761e7766c0b55bd7658a8df9234ca8d9aec31fded4167820ea258a5e86da08c1899da59f3ae12cbcb62a6d576ebd1a7e21fed96e4ef404b9322a331cf167b622fbcd88d6ba2fdaa0a0cdbfce33b885f05b120069b22f09e1cae14d397a12139622810fb733faf7c6785fa6feb7348c0680df41ae833960bd8748014fffad302ce4e9458b36246fdf6cdcc723741a4193b4c280efea430b0f7af8e4336c20f09619f3015e30ba6517abba6ecdbf0502aab1594752b52f908e1d39419477c5309bdc6ff68bc1e15c2b0520de470a1ceef0c5575c80218571fef0fcf86623ad341a5dd56e08e4e55315a74ae42bfe797d3c215eb98f1c227690d75c5a1d3b04c6c6dc4d21450b5036ede747d6aefe39e5c35ebd402538ec8ac1b35b0f19463dc66fa6afe9a66ba8741e25973d4822951d1f43590ce3e80ed326310c299eca8bdd1a508168eea7994634c7f0a54948e69f6b42187cad43738ddf604af17f46a17229d3c37fa466769bf025f019049a731447daccc6350ab0b09e9298804686ec46c35f38ede15c73fd23e83aca936f57593751ae0ee97cacd181c0526efa384a2e4ac5cca1cff45ce43ba1cb6f788459c06fc282f6a643f23c46aea8674dd531e4713e0994194b1bbdaff73efe769cf2d8191dd62a3f4bd12a694912d39f3ef5869d2c94ff197e9c0cdf33cefc265081de56f3a59d796bf14984f920d74f850cd3fc6b5fff3cc47e40a529df1e62f3c6b6e80108db119b29f18f047d9d5b8615b4b466e158e062aaf30aa286451e915affb77381f6db2ac2fbc024b58826544451871928f0ce3caae47a5d8609f40b2a5e7208a3f1a1850e581bbb3ac1443c71d93c37f5ce69d3d5f5a4e8d82f4d939a451514847ea0f8be0c993f2e136ed5234834c0fe9ce15811ff98c8f58a222ad2b76fa5139a5babd602c943740985e268f4ca969dba5655b60b5c6e8d0ceebc344493fd1c4c18f492753d607baba22b8fb01d6d47d9cb301a4f5d5497394c718fd5ebf66901119faedb77066c64c4343204787e04a298047ecb36eb408c03af06eae52ab00f674cf7bc33677ed58cd489001c3ce2c488b9be46238d2ec444cfa459dc081615f1a895ede8a680cce111af9097ff29d58636640fc8a09ad9b9c07706617c849388ac93d987b7d5bbe30aafd351c36c405', '\xb639c3096afb6f26279eb702d199cd44037b661583ac3cd31487c49cee1d550361d5b471421773f96ae664e66200d8eb54437eef748f3cfb85f0921043db0d8ead380bb006ab7b5bb9667ea1343ff121e6fde3ea10b5756a54d8e494a640bf75e52bafd03115ec7f50da55ce3f53d1cc07b4e883510818fa4e57c0817d365bf3c5b15d125e339cff013a75e998025a82dc2e78c8d8be1da9b176f1e27f98495b59fc2dabe7f149f32369dc0527a11bebbdc6d330a862f25c6d547a7da8fc7e3d1dd31c9dafa967a0fb4ea3815530f1825b3d3397950afc35b1308375d373b4117e3ed277443ccdc51a08e641f171c7a37e717858d3767835d60d13bcfd10f5ebca0805d3f87c7866cf9396371522156acbe9153ee9057e4c0e32107c2afe49756b602426a87959d2d343f4456223b3a00a848241feeb6bbb77864426ec52591c6558c81432573ac3d01673ef328610940e2a511a81fc456da6d8afbab9137f347f251fcb19ae9e3d0be7cbe74f05eac78a0012da4ffd1d808d5f50604e8f369c972387d5d47486b7bca219ce1b3417993856fbc609d9a2d322864061bfaeeab61724e4e43d9dcc6b037e36f0afb42576cce58bce8094471fcdaff87ce79127463c8a769dd3d205ba7751b13d2ab772d95d2f3b521e4ae47de0d3ae9df7a2526b287cae18bf9467fe45364f92c7b372d8fb51f98d0bdf94e7f2ed8b71598b61ae8f6f06b5d8bb134cf3babe22b4a3a154fd09e3b92f3001ef60a691fae20c75ae96269defe03beca2030773a00ba171cd8042d67185e245853baff18404fafab0fa6cd6fcb903602e61f0c109457b7d5ff276e156c87c2f8acbb936bd97add3449c5ef323d8a9c3417492d1b83ca786f56e957f894efd7409296289073c78dcf95a95c158a66ebab851e94ee0d62a7d9577dcf8f188a4d4610b6928485b43d19f04871b79c989ff8bd3ef8740ad52041005009aca7a83035229e38a0d02179b62d0928975e0aecc83166791da2a7326f605e47ab1acd868e1a4860d60516672c3555e37a58619202d676a9e8f03132ee83c182a2424dd2007c9488f42bcc93d072d879264769e444de2f3138acec92fec200737af97737a352d53e97ddc1fbd2213fd4d684fe1e72fda6b565fb2b962c012c8a7574a3111622640d6e17753f621a1314c5b2b44c7b0c79f33847072f6b2314a8ced3a7fdf608d945ecbca020a533ac7bd11892c444d3ea8663c4339dc73053cc2a4081c006c0f1759bae8c1c48df508dbd45be264ee21bea3f0e57b32f8acdd5f0a4e390cde5c7ceaf60916208722e4d5d291b74e1d01b1714bbf2904de1c52b9cc913360951ab9cc32ebe73ede8dae6f9d36f60973a9ef93126ed151b9199f2ac746d3542e9082c85a9657116b6a83b7aa14ddf1fe48f1a505550cc1087e1569068a960e02f08cf61653901d0304f53b8ba1d07fc14468fc533397d2f412e28bd471799affad3b9b7ac80bef0edefcce1e79844009f14d594287f5aa4dfc4cc5414f75fe477b72776be7bfffa31a3399f3e60e246a20dddfb674b7938b71c9629f0d1d1229bcf136ea32b8bc48ff9f132985124bcd812567018c2024e9603c9a0a899d505aae5e5da56a3676741aa888efedfd3462478fcfb76fd3a312b8992e817be4db3f35236cfe7cdca023ce97e0be59fec31df705b347faad6b97c396f8eb3b6c497278bda8c36e5705ac5b45ba85f81bfb64e5b0422b57a3746ee4be981dad4501d995f165f24832f1192482b6bb0e35020080b1a9cacd246a7d82a201efb39a2e77c26bd9031945d5a2e021ffe4372ec54dbb123d7b560bfab7a1fb9fd7b69c9a0377ed94ad64b8f9f0430a0603372c9cc6961031e0c1e97b0dcf60ce8f0f43a82ab900d15d14fee90a9f2958676768c127e343717392ba5120df8902a4312d952f45acb9655fae0ca4b680986f79f0cc1d65921cf624ba5ad4fac4afd014ce6877baa6f5c60348b9f3aa24d4d927ca136be3882397d1cadf467cb9a29bddf443a487922b6e574dba279bcf1f063a89bc9efe712d286a4f6b214635aea56d53e45361f754f23c40a67c1eb1d9e9ecbd91e656a2613313852e1413707ab648b1f0f2aa14d810032112eb303a80f1fb5749b2702b7073649e570cadf9d4f5706b16b34a98a33f623b4e0e84af242e800a78795140bb51c31647b742ad1e749e5ff088f28ebba90fc1f3e2c51a7fc0b377a131fbce0efae5476505336ee3abe8202ee9ae5e87e8311049f54bb932bcea0c96f17a7dd44928e15aaa6c954949af4c6fe7b18dd287bb1b9a8d21012b72e89140c50fb3ad8ab30c4fff93718fb21767daedea25108f812a3cd1ff4950f9324456801a1e124ff165abfa23fdf644f4a059713a4021ca01270f1b08954b24eb2cb6c0f54e4558d6f9bd46d0b58489796b55b141de34731be3371a88575a8cadc075c5c5bd', 'local:operator', '{"state":"sent","status":204,"failure":null}', false, NULL, '[]');
INSERT INTO public.artifacts VALUES ('5956f0c1d9e645a688eff715aebd44e3', 'default', 'default', 's-efa854f55624', 'bfbc5bdd-f30e-4613-9845-6acc7f748a3e', 'screenshot-1.png', false, 1616, 1798709653856, 'local:operator');
INSERT INTO public.audit_countersignatures VALUES (1, 'tjnDCWr7-a4QerIgxthh0srPzihT0pXVPbeQ0FOSUz9ZzIhuh_A');
INSERT INTO public.audit_countersignatures VALUES (2, 'tjnDCWr7Zqm4D9gf-AMxLlMgXyc_hOLs6MvLe-dWTk1EImRSTEY');
INSERT INTO public.audit_countersignatures VALUES (3, 'tjnDCWr7-2smXvycmnGzHLCAgfsgpTdDhLr0YNU2mH0K1Z81L1s');
INSERT INTO public.audit_countersignatures VALUES (4, 'tjnDCWr7cztwHmI0D81mCDrIUIYV36ywq9CqJH4Qcur3ehB_0Sw');
INSERT INTO public.audit_countersignatures VALUES (5, 'tjnDCWr7Bxh44XvMg84LNffFsNiAEP0gk3PCXRipc9IqIsc5JNM');
INSERT INTO public.audit_countersignatures VALUES (6, 'tjnDCWr7bna0Vi2OANRIG0A69PSaFoeIwYx-Ku2ELv7ox_fODfY');
INSERT INTO public.audit_countersignatures VALUES (7, 'tjnDCWr7kAUgrc6DVYEseonfcsuce6aYyP7r9hey1lflEdRj-pE');
INSERT INTO public.audit_countersignatures VALUES (8, 'tjnDCWr7-vjcs_mP1OZGUIf7D9bxDlsSFOMygmYHahptiirIdyc');
INSERT INTO public.audit_countersignatures VALUES (9, 'tjnDCWr7K7L74FCGa2C8FIiQaLzaUSsmoo4YuRt2i5GpN1brt2E');
INSERT INTO public.audit_countersignatures VALUES (10, 'tjnDCWr7lvdzRXlSBDM1Ag0puI8ijDL-pNHUXT7niJp4Gpsx6tU');
INSERT INTO public.audit_countersignatures VALUES (11, 'tjnDCWr7yecR6tEVyslEcG-zFGHv3OgKsSIln7F--bckPUfC7hk');
INSERT INTO public.audit_countersignatures VALUES (12, 'tjnDCWr7jNdOU0dsx0cwBChsqYlZeJ94F1Z2zCeEnXvcIKVN3Ho');
INSERT INTO public.audit_countersignatures VALUES (13, 'tjnDCWr7rilpIasPqyJzEARi2o0NlE6P3fPfEX-1_UKMUvuI8oQ');
INSERT INTO public.audit_countersignatures VALUES (14, 'tjnDCWr70II-zSXmOvqd-7MQ-2E7smTQA9VwddzHEnR87pZTAN0');
INSERT INTO public.audit_countersignatures VALUES (15, 'tjnDCWr7LaqZdvEaLT5pIjTtk78iAPw_34ERachUV1TCvMeIfSk');
INSERT INTO public.audit_countersignatures VALUES (16, 'tjnDCWr7GVktzNxiB-Q4_Qa3JTEQ5Wau2dgP7AK031Xue_nKBis');
INSERT INTO public.audit_countersignatures VALUES (17, 'tjnDCWr7Jn6vfyHv5eAWIIDLZquxe_MyJJEya4-DXe2Pkt-l4F4');
INSERT INTO public.audit_countersignatures VALUES (18, 'tjnDCWr74cz2v6pOz3KZkb2wUihXAS2-cXQC4iJX6EM0NAw2VcY');
INSERT INTO public.audit_countersignatures VALUES (19, 'tjnDCWr7Q5Ij5ywDnmXNEyBLuj95pe31kSxijat4qmqz7euhb2g');
INSERT INTO public.audit_countersignatures VALUES (20, 'tjnDCWr7P00uSDgbXX80dPco3FzchD2nPSPKSKUd7wZfNK0KNM0');
INSERT INTO public.audit_countersignatures VALUES (21, 'tjnDCWr7SZBLK_zM2TJ8MfuiOAVt-cgY23ouI2ZjyGHalFiemKA');
INSERT INTO public.audit_countersignatures VALUES (22, 'tjnDCWr7Xt1cpFGcWz3OBwXzhCYJ3YywjBCwd8Ni2vGtIot3SH0');
INSERT INTO public.audit_countersignatures VALUES (23, 'tjnDCWr71zZh7vBIWwmxaY8kGoh1UGjmzXU676HmKw49fYbQD0s');
INSERT INTO public.audit_countersignatures VALUES (24, 'tjnDCWr7QXExhIrTSWH_tPVUnhf1J00XV0HGcf9bx-3HIKRwh6I');
INSERT INTO public.audit_countersignatures VALUES (25, 'tjnDCWr7ZiheejrXD4KRBrNsPaX9zXJz9yiUwTwlnrBrKQZrJAI');
INSERT INTO public.audit_countersignatures VALUES (26, 'tjnDCWr7nitvuqpeCU9XJHqfCnkIkRhVsPVxa17-NH62qkfNUq0');
INSERT INTO public.audit_countersignatures VALUES (27, 'tjnDCWr7wmVZrPR80dnvL0QbOuAiaoDMtYe5hH3QSBCP3ilAe3k');
INSERT INTO public.audit_countersignatures VALUES (28, 'tjnDCWr7xoKGQnMB2Od4JNK8ZYdw2kl9DEVweFH_hzoSKKRur6E');
INSERT INTO public.audit_countersignatures VALUES (29, 'tjnDCWr7Nu-Q_TNiInTAxjkamFotDUOKdlBvwFyOhsUXT9S6zEE');
INSERT INTO public.audit_countersignatures VALUES (30, 'tjnDCWr7EfZjpwGTbUcohSsFPR0I60P1_LJLf2WnXiL4nm0Mrzk');
INSERT INTO public.audit_countersignatures VALUES (31, 'tjnDCWr7vWxF07BpZHOab0YCF-mgd9HG3LIkkUp_dSlKPgI_48M');
INSERT INTO public.audit_countersignatures VALUES (32, 'tjnDCWr78jVS7IBjjM51O4f-nF7t1Iqm9HC85diG5xW65dftHv0');
INSERT INTO public.audit_countersignatures VALUES (33, 'tjnDCWr7OKwcdQ_k-QxRpWhtRxGPDmijOa9alyrRp-AaNvWL5D4');
INSERT INTO public.audit_countersignatures VALUES (34, 'tjnDCWr7wtPlRtqj_v9VnSjLOi00L935v7MZicuLFypYv6y5Igc');
INSERT INTO public.audit_countersignatures VALUES (35, 'tjnDCWr7kvm3rp0WoOsnjC4BsNGRzik299Bw9P62hJz27A5uc8Y');
INSERT INTO public.audit_countersignatures VALUES (36, 'tjnDCWr7E9NqZLrjFvhDCM2ywAeuwc6JCIW2AdMNZP3wKA27fKU');
INSERT INTO public.audit_countersignatures VALUES (37, 'tjnDCWr7wZIEUhjUpXEYzVEx6R7_YznunAnk4DZVpnGhhkzCNhw');
INSERT INTO public.audit_countersignatures VALUES (38, 'tjnDCWr7W0wsPkylPaBXW972eP8SPJxwBFBmqiU7nHwTq9xE_zQ');
INSERT INTO public.audit_countersignatures VALUES (39, 'tjnDCWr7XbavBIZJNxxX389aHGc-v4lQhJtzkijAjAeHNCp559Q');
INSERT INTO public.audit_countersignatures VALUES (40, 'tjnDCWr7MjHTE6hQZ5ZscqtKo0YMQIaRrSfnV7OgoDkvW8debtE');
INSERT INTO public.audit_countersignatures VALUES (41, 'tjnDCWr7PtypFoq1Sa0yFOXdCsMg88XpmidJ7lZbDF-LwODq710');
INSERT INTO public.audit_ends VALUES (0, '', 42, 'tjnDCWr7a5Ij5r7N2d_KIXXzCwJeRwKsLlnTnCAwmqM3qa-aIxc', 'tjnDCWr7k-wFVWxdDjZel9kTrJHgDCPWUUzVuFq7NTmUHX_atfQ', '{"53f77d1b3b204b9f808b7cb0953f5685":1}');
INSERT INTO public.audit_events VALUES (1, 1798709653415, 'gateway', 'started', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"version":"0.1.0"}', 'm5yIV6wgCvUUZbvaL2XIakmGxO0t01Chd22VPPHuS_pd5qorPnU');
INSERT INTO public.audit_events VALUES (2, 1798709653449, 'persona', 'saved', 'east', 'default', NULL, NULL, NULL, 'local:operator', NULL, NULL, '{"server":"http://proxy.test:8080","description":"","has_username":false,"has_password":false}', 'm5yIV6wgz2mkwevlxk2WZRQLnfK3EUU66KuZlM3lI120XO64bBk');
INSERT INTO public.audit_events VALUES (3, 1798709653455, 'call', 'ok', 'personas.set', 'default', NULL, NULL, NULL, 'local:operator', NULL, NULL, '{"millis":12,"persona":"east"}', 'm5yIV6wg8lzqv5K0tBJkrn4mDEmpSvgwsW4VHq5uSpuV9tlGcQ0');
INSERT INTO public.audit_events VALUES (4, 1798709653460, 'call', 'started', 'browser_create_session', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"effect":"moves","commands":[{"command":"navigate","params":{"url":"http://127.0.0.1:38373/"}}]}', 'm5yIV6wgRrNr_4_0IAauPwTTwGBtbj1wnxzwHJ4G2kUU7puYvmw');
INSERT INTO public.audit_events VALUES (5, 1798709653471, 'session', 'opened', NULL, 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wgiAApd-GFmDBfLQkoNPbtBKaAKi2draufVawt6cyX2RU');
INSERT INTO public.audit_events VALUES (6, 1798709653608, 'call', 'ok', 'browser_create_session', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"effect":"moves","millis":149,"commands":[{"command":"navigate","params":{"url":"http://127.0.0.1:38373/"}}],"page":"http://127.0.0.1:38373/"}', 'm5yIV6wgxJ5jy9hji37inTYPqwTwXtqdb-rFGJWmlvTbKnPb_vc');
INSERT INTO public.audit_events VALUES (7, 1798709653613, 'call', 'started', 'browser_click', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"effect":"acts","commands":[{"command":"click","params":{"target":"button"}}]}', 'm5yIV6wgZ8G1Rq_SsZ6MKuc0EPqj1By8kl1cBixTtaKX7TYD33o');
INSERT INTO public.audit_events VALUES (8, 1798709653520, 'egress', 'allowed', '127.0.0.1:38373', 'default', 'default', 's-efa854f55624', NULL, NULL, NULL, NULL, '{"reason":"egress.allow[0] (host \"127.0.0.1\", ports [38373])","host":"127.0.0.1"}', 'm5yIV6wgGZQtvXQSI78pJSBDEHti0C_7EFTVd4VeB25YTc97A4w');
INSERT INTO public.audit_events VALUES (9, 1798709653697, 'approval', 'pending', NULL, 'default', 'default', 's-efa854f55624', 'a-d90d617f6500', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:38373","method":"POST","url":"http://127.0.0.1:38373/save"}', 'm5yIV6wgSxvW23cU6WlRNCaLEfwVJMgBxHaMJS6fvKr5vRrBGGU');
INSERT INTO public.audit_events VALUES (10, 1798709653706, 'approval', 'approved', NULL, 'default', 'default', 's-efa854f55624', 'a-d90d617f6500', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:38373","method":"POST","url":"http://127.0.0.1:38373/save","scope":"always","decided_by":"local:operator","comment":null}', 'm5yIV6wgfwChqXvplILKEX_imOM65CMiS-8hJB-C3hFuW8hXIKk');
INSERT INTO public.audit_events VALUES (11, 1798709653713, 'approval', 'executed', NULL, 'default', 'default', 's-efa854f55624', 'a-d90d617f6500', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:38373","method":"POST","url":"http://127.0.0.1:38373/save"}', 'm5yIV6wgTolx6RDyZiqw9uFwRDMshkXj2aonCLurAUQLghUb_8Y');
INSERT INTO public.audit_events VALUES (12, 1798709653701, 'call', 'approval_required', 'browser_click', 'default', 'default', 's-efa854f55624', 'a-d90d617f6500', 'local:operator', NULL, NULL, '{"effect":"acts","millis":88,"commands":[{"command":"click","params":{"target":"button"}}],"page":"http://127.0.0.1:38373/"}', 'm5yIV6wgHygr8HF8Tqkeq1KF4LOPFw1z5NjWJbe6rNogFmCY1SQ');
INSERT INTO public.audit_events VALUES (13, 1798709653711, 'call', 'ok', 'approvals.approve', 'default', 'default', 's-efa854f55624', 'a-d90d617f6500', 'local:operator', NULL, NULL, '{"millis":6}', 'm5yIV6wgAf3FEgBmz07RQ3K6BhOTUZEyXOurS6i6Qp5da29WK5Q');
INSERT INTO public.audit_events VALUES (14, 1798709653715, 'rule', 'remembered', '127.0.0.1', 'default', 'default', NULL, 'a-d90d617f6500', NULL, NULL, NULL, '{"rule_id":"r-293a51f3cce1","rule":{"host":"127.0.0.1","ports":[38373],"methods":["POST"],"paths":["/save"],"exactPaths":true},"scope":"always","decided_by":"local:operator"}', 'm5yIV6wgm5mHHOp7jacdetkos4AM1p3arfYGknYJK1xIngRuSs0');
INSERT INTO public.audit_events VALUES (15, 1798709653806, 'write', 'sent', 'POST', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"url":"http://127.0.0.1:38373/save","reason":"it was approved","count":1,"allowed_by":"approval","rule":{"host":"127.0.0.1","ports":[38373],"methods":["POST"],"paths":["/save"],"exactPaths":true},"host":"127.0.0.1","outcome":{"state":"sent","status":204,"failure":null}}', 'm5yIV6wgCrxtkl7rXFlY-rT0IOdIrahR0A-7UX1pa4qzr6cYlfo');
INSERT INTO public.audit_events VALUES (16, 1798709653812, 'call', 'ok', 'approvals.execute', 'default', 'default', 's-efa854f55624', 'a-d90d617f6500', 'local:operator', NULL, NULL, '{"millis":99,"page":"http://127.0.0.1:38373/"}', 'm5yIV6wgK059CWFYN6MjjnP5ceudYvViwjRyUefCFhR-9hUL4BI');
INSERT INTO public.audit_events VALUES (17, 1798709653752, 'egress', 'write', '127.0.0.1:38373', 'default', 'default', 's-efa854f55624', NULL, NULL, NULL, NULL, '{"reason":"POST /save: it was approved","host":"127.0.0.1"}', 'm5yIV6wgDnhna6YZg7WSyw6BI0Jpw2Yh9vPx0M29nTKwEddYva0');
INSERT INTO public.audit_events VALUES (18, 1798709653856, 'call', 'ok', 'browser_take_screenshot', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"effect":"reads","millis":41,"commands":[{"command":"screenshot","params":{"save":true}}],"page":"http://127.0.0.1:38373/"}', 'm5yIV6wgiOtIsacx9DsKQ8YTqX0LRWOs-Zv3ZJOZLBQr2BhHdn8');
INSERT INTO public.audit_events VALUES (19, 1798709653949, 'profile', 'saved', 'shop', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wg-TW-oS3rocr4gIU9kdLkGwAmwrgi0SLcfimPJvEXOkI');
INSERT INTO public.audit_events VALUES (20, 1798709653953, 'call', 'ok', 'browser_save_auth_profile', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"millis":94,"profile":"shop"}', 'm5yIV6wggAzXajgvAEc1lPrGrQ7vCZaT17gCPz-Uj25cT7ysBjo');
INSERT INTO public.audit_events VALUES (21, 1798709654031, 'session', 'saved', NULL, 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wgu4xwlpYGqzo4MvQJiieg51Dre5ln11FrF3REF3mD-ok');
INSERT INTO public.audit_events VALUES (22, 1798709654039, 'share', 'created', NULL, 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"share_id":"d716b00773524d83a714c3972905067f","expires_at":"2026-12-31T10:34:14.039Z"}', 'm5yIV6wgrnpm1-5LBkd3t2ZXaij1gV19s4D5OUeMZXI0jBs9_pM');
INSERT INTO public.audit_events VALUES (23, 1798709654045, 'job', 'queued', NULL, 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"job_id":"ab76317b604b41a7a3f72f422e835c50","schedule_id":null}', 'm5yIV6wgHNJLD2EXTsbqyKOoCdxbPrBhXWozZXzBpoB7XoA7paY');
INSERT INTO public.audit_events VALUES (24, 1798709654036, 'call', 'ok', 'browser_save_auth_state', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"millis":80,"name":"cart"}', 'm5yIV6wgWH-eMb6h6pr1i92hzX8zKLplpWiX3qRUent3-O_f89I');
INSERT INTO public.audit_events VALUES (25, 1798709654042, 'call', 'ok', 'shares.create', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"millis":3}', 'm5yIV6wgT38ZflgwHP08nitOcP6psVhOITBHD8mnZvQAZCgdrKo');
INSERT INTO public.audit_events VALUES (26, 1798709654047, 'call', 'ok', 'jobs.queue', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"millis":3}', 'm5yIV6wgN3UamXW84WUEjtLE_kZsr6xok_abNy9E0JCJC1LLpWc');
INSERT INTO public.audit_events VALUES (27, 1798709654056, 'job', 'running', NULL, 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"job_id":"ab76317b604b41a7a3f72f422e835c50","schedule_id":null}', 'm5yIV6wgDIsEA2WYJQlWyNRAXEI6BlFVAzD5uQoASXYLM-tpzCQ');
INSERT INTO public.audit_events VALUES (28, 1798709654055, 'call', 'ok', 'jobs.get', 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"millis":6}', 'm5yIV6wg6cEjx5Ij6uktePups1XC6xs_8bLUJYpbDuYZtaKsWnU');
INSERT INTO public.audit_events VALUES (29, 1798709654059, 'call', 'started', 'agent.start', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"model":"openai gpt-5.4-mini"}', 'm5yIV6wgvyqBCN5LjAeCTXFPn5DsxNDkWvC3lg1LlRTII4tr0zk');
INSERT INTO public.audit_events VALUES (30, 1798709654060, 'call', 'ok', 'agent.start', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"millis":0,"model":"openai gpt-5.4-mini"}', 'm5yIV6wgglAUM9WJ6DwDh7acwceldawn-DRt2_PiJnlLtAYWlC8');
INSERT INTO public.audit_events VALUES (31, 1798709654060, 'call', 'started', 'agent.step', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"model":"openai gpt-5.4-mini"}', 'm5yIV6wgkzzHFev7zmhz1e8FcWJRgEnRGEdvUP6LEYhuw55gcSg');
INSERT INTO public.audit_events VALUES (32, 1798709654061, 'call', 'ok', 'agent.step', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"millis":0,"model":"openai gpt-5.4-mini"}', 'm5yIV6wgFupdFcEhaHWbWGspMGmX5VbWW4rQysGA5OrtgElN7vw');
INSERT INTO public.audit_events VALUES (33, 1798709654063, 'call', 'ok', 'browser_get_session', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"millis":1}', 'm5yIV6wg9WyGzd4X86j7Ss3Qhvt1Wiro5iTHb-2nr6FHTACvQs0');
INSERT INTO public.audit_events VALUES (34, 1798709654068, 'call', 'ok', 'browser_snapshot', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"effect":"reads","millis":4,"commands":[{"command":"snapshot","params":{}}],"page":"http://127.0.0.1:38373/"}', 'm5yIV6wgWRBoiFttdTE0t3-l9u2pV2LpFzlRNz-_IZjRbr-AYTo');
INSERT INTO public.audit_events VALUES (35, 1798709654097, 'job', 'failed', NULL, 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"job_id":"ab76317b604b41a7a3f72f422e835c50","schedule_id":null}', 'm5yIV6wg_-AFC-Jg7om7Dvi5EtVFVTyEZFTipYigqrS705kuLhQ');
INSERT INTO public.audit_events VALUES (36, 1798709654162, 'schedule', 'created', NULL, 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"schedule_id":"4172dc28771f4ea4a134d7ca03bb0ff6"}', 'm5yIV6wgNdCSOprEzebjv5pNzfLdt3lt7hhIKy_h_-UzqAqlEw4');
INSERT INTO public.audit_events VALUES (37, 1798709654165, 'call', 'ok', 'crons.create', 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"millis":5}', 'm5yIV6wgKT-ppyzUyA7KFVLLZzK5pOoHpOXo3FqnCptXyRskjQQ');
INSERT INTO public.audit_events VALUES (38, 1798709654166, 'call', 'started', 'browser_close', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wgnopVBzGK4q9F0dV4uW4BCnHuep-F8O0ChE9k4TsK4yc');
INSERT INTO public.audit_events VALUES (39, 1798709654199, 'session', 'closed', NULL, 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"reason":"a caller closed it"}', 'm5yIV6wgkFDyUJ0ohMxW3VChWRhBED7P9lgICYWgbWFUecs2Dxw');
INSERT INTO public.audit_events VALUES (40, 1798709654203, 'call', 'ok', 'browser_close', 'default', 'default', 's-efa854f55624', NULL, 'local:operator', NULL, NULL, '{"millis":37}', 'm5yIV6wgHP4OMLmOHYVbXqsqD0WFgs3hkYJoUPdrTs9Tn8mVWyM');
INSERT INTO public.audit_events VALUES (41, 1798709653742, 'egress', 'allowed', '127.0.0.1:38373', 'default', 'default', 's-efa854f55624', NULL, NULL, NULL, NULL, '{"reason":"egress.allow[0] (host \"127.0.0.1\", ports [38373])","count":1,"host":"127.0.0.1"}', 'm5yIV6wgXe-TZ2_mqidatIlWGVVHmsJcqR9dZDqgZO-FrkopwUU');
INSERT INTO public.audit_events VALUES (42, 1798709654432, 'keys', 'rotated', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"records":14,"files":1,"events":41,"left":0}', 'tjnDCWr7a5Ij5r7N2d_KIXXzCwJeRwKsLlnTnCAwmqM3qa-aIxc');
INSERT INTO public.audit_parts VALUES ('53f77d1b3b204b9f808b7cb0953f5685', 1, 1798709654434, 'tjnDCWr7yLcaZlEFy93kEWVnqQ82_u01LNMI9t9L0krSVA3femw');
INSERT INTO public.jobs VALUES ('ab76317b604b41a7a3f72f422e835c50', 'default', 'default', 's-efa854f55624', NULL, 'failed', NULL, false, 'd396855df07644f1a15185d5d11fdc57', 2, 1798709654098, 1798709654043, 1798709654097, '\xb639c3096afba77c1714f8b24081cc8e0ef489bb0bd5419b7f2d181bd8052758c79f1925e7c831f733881a1254488cc68303c6941e5dba2146c5ce070f4b542ad02ab95e80edf412689ba85e0680eb3db8838ab9f40691c0a7e7067a4ce0350a8aa5cb2e9d7f79a811e4595c0d1bf2bddc30091eee568cacb758e03c3ad1250d0a2d91d6e8ba5ab68b8a18fb50f9db2db21dc29b6ba2c47e8b50b4350bffab3e377cd63ba5f645bc003f2d5508e40043523960a60224248b2f45c2b77a9dced926370f3f6aca6008809e353c5452883571143dfe2d762d0c50c73ce2bda7fece82ce24466ae6846e80ad2fde41b7c46e795f7f63498c22668bbdc4a93b5e448675e93ac6965cb4399314273711acb1f7ec8918097cee6fcfa782feb18cf0bf0550acd874d358382c43483392487c94b5befee28c879ecdc6de4b15f38d9bb07f971083b94051e61f8dc65a4a048ed52b8c4ddbad57b177748e3fc7278950e9af8a7af3345b35be1f863e046b60796ff69b5c1fd2e6f4f2907dc054c5ad7ef1efa7684282e96d2e755bc9e4931620c38a836c1ecc8fba7f1818d8ce8d400da9a1dd23ccf93942c7e0f3b0b360a39c95adea2195d0138eb44bdb826a66a82dfca5c76694ec8a25dc1e47b4988a0a0f4a8247788271beffcea2eef5e7efd2bb179f7297daf697734ef62a352fcef85eb9563041b784cbbff4e17847db8cb4fb05254f2926fde88b9768310232f5796ef61eb597d70c350cee541e9a11e20adcf65f713afda14d559efa624292ed53e1368372a7416be93080d96a1a938ca7347226217dfbecb547311e84c67c7c7e768997e9163fd8ede6fe67de1c3576c69dd9fb8675f67c3a1f2f95e08096616f8affa7bbe16b95f8a9428fd5730559c68068a39c19f093af90201853075a981b9130421344b1731a1edf0ac78f38904296a4d96d18e1b5992ec52f72d23ebd88a155f05b2a4810714ac9', '\xb639c3096afb9a9c1b436b52cfd351145b56e5bdf1db0417123fe843cc1d52759ee2f51920bdfe6f6df8cccf39bd0e81c1eb17f4aed24beada31c7a797f58dc6248fa959290232f143f8751d9eb45a2880868904e3544a9c087ad578725b4641a26d78d27036eb5a5e7874b235eadbe2bbec2e3e45a1c0e9d4c233bab0325764ab86c1f4964e3e70b360f1573f3f87bf668f8bdc5ed2bb6f6d3faed7080836b62036f4181f6e45a57967464dad2bf1faa5779d57a97a5269824b9dd79f7073159212d4017eef5c00c3aa3bc5de93afc3cccd88343e7d21bfe79144ea178806f13b652edf995f2c9a5281fd0822bee799621d08d0c02d1ad65205610139720e9bcf5e21b039bd2bf9b62be669c2dc923e30ef65209913b922435d6ba18191fdd57450dc9069930c662a2ec2270d710381f2b8537ec9a38698d8fe9c6fe52c9242b12016e9a03bfdc21b094a668f670fa56633e0d1e61eb64fcc43b1a04dc0ebaeb6952a0cfa0bc86f92a7543d1e2092d4848d89dd34e2f1414604d694c105eee9cdfe86e077336441ab05155283692086ffee73812fbdbe3bd0bf3b513c1deb8098cdddf68318e31f4db6b07ea98ef9b8773ef745b48f4d19b41ba7c58255bb028893b487d5314edff0001b9f3f32394d0b4987f143465805e684e7e7245631ebe8060b80bc8f8988592d81abc7fdbbc3b939214e2b20d1f4e03c3f731249cf1937d59455d7465e5a9ae6dbd63cf3d55f81b8ac92736ee39cb81914aec8e6e21b697d6efecb7f5b3d616990d984d0cce01e7d27fa8a32a81d36c479d9dd233cc655aac31c17602caf5d844b301e5198bed5a532bf3b2c7f99986630572ac8506291033ab4e0b0a7363ef2e8c8ff940c5f9bfa16ba6ac3ed640bd2d42031ef459d3d30dc2787a72297955761527bd39871794dea7c496932a7957ba2aa0b1d082a2e800f4fed43662eb52746236218870621ff90af44509b4428df7d899ebd2d3cbb8abf5bdd88d321d643e88d79011364e2c331efdbfc734decb5109584988324a6d4101c2b3d15185514a56f27c3fd0edef391df4f3d4df65b4a141c3b91294115adf2a5aca907d8a0681b6bad7b44e72d6ffa2fbd189f6cc345458ac87c340890029aaefcbdebee5cc3abd1fb7fadd62fef8a3c5534f53b19b2456b74086f1b1955e724ace4d70a4d82d3a0c09822122454158493c65f07e9dd0485cc9aa2dacc048e147fbe6e55e6401e59764d624581e71756003da7f99810b2e6e470ff9684f94514599310761ffe055244eb7ad10d85dd0363b9900e469ff1367d6a3373c8160b0d33e1097b63d1a221bdee776a1d950993dbd9a260eae9e4b19b6ef15a9031f29e1d24b8cb059b8d706483fea7c55f9f2c4f5f54e6912ceee75a4b53cf76872c055d239d890127dc14154f468ff9949f9411964772055a3fa3e61b9d44689591d02b95731b02fceee0dcf61803407d60978af82d5f5a572a4ede893a7236a329bb22cedb4033e044cb4dcd060ed13b12660a0a92d13a5811f2465b3f4c21632eac34dd904c7e9e7d88d6dd63071dc237094a499158abe60327ad2188d50e07405e5aa434f523aadf38eae6647b888d3f096e274aa6035c3bf7471f0b1e448c22b126ba5ff806832a776139ef8fb0bad9c3fe6304a82b71fa5aaba6d6e73c92e1da0f33ecc6f0847e3f5e451108eef787a9ed051e32b63897ee5edf4c83877d1c2bfdb0adf0661bf744f1f8c4575644cae56c62ad7513de41a6f2abde1357', 'local:operator');
INSERT INTO public.remembered_rules VALUES ('r-293a51f3cce1', 'default', 'default', NULL, NULL, '{"host":"127.0.0.1","ports":[38373],"methods":["POST"],"paths":["/save"],"exactPaths":true}', 'a-d90d617f6500', 'local:operator', 1798709653715);
INSERT INTO public.reports VALUES ('cleanup', '{"ran_at":"2026-12-31T09:34:13.453Z","removed":{"artifacts":0,"uploads":0,"approvals":0,"sessions":0,"events":0},"audit_flaw":null}');
INSERT INTO public.schedules VALUES ('4172dc28771f4ea4a134d7ca03bb0ff6', 'default', 'default', 1798772400000, 0, 1, 1798709654162, '\xb639c3096afbabb289e5803821023661b41e38d8d94b31d9d01f734cc7e674180029b4ca8c464065e3902dde8e32882f6dd9473f669fdf709bfa2986f4e339ba73d20dcb80c1f9a458f7c73b66cb942acfcb3ead0086d0497ef623a825000cec5bacf56f0c7504e4f6b647d744b8fda4e306434f65260384ddc48caea50991604f9d4cf13e932d62eedc32cc1a97a03ef61149a293ef992138677c096f66b98e7eac19aa5da51abb1fb2d29f3623a4bf9ee1f82843dbd14847e118d7aab1e818e4763a9f6a1db7b8f1d062a1204c7b732c02c04b3ee197073ff4382bd15aa9ce2ffea231f5f1f1f12e7e7142c87f9a2a587a82fe51ae32c64e6f432855563f540fd0dfd53a931fb6ceb75c530ee0188a67dc357476fc987b61a96a36c643ac0ec664022572b2e1008005035fd6aa1000cf9bf70b4639d925744c3599edaea3da08567b0705d0e23534f37d60d19c22541467ee24563f3ba0383ac981fc961ca20308e7e3009fe5753d1daa7dda231c7378263b20763bf1bbad5b9098b774a305489d9da112fc17022dde5958c8ad2d46b2b697fda698d7aae0a4c4a8953390064ed23def9ccf5b8b51af3f69c8242d86df2aac2c8271cc4f6b3561dde21546968f7163a63b014b6e2fde604f6196f9f520505f856c317541c988216ccb662eef22bbbd853365b66810624a36883fb900608189b6d7094f125d3e4b5d055db6a98d783018b06a19a63d1d57620b865ab9d91d951ba3671f36b3652bb9175a15b38b6fcd100290360199b2318418729fe67b9d09ce43e463d63af03902', 1798709654162);
INSERT INTO public.sessions VALUES ('s-efa854f55624', 1798709653462, 'default', 'default', 'sample', 1798713253462, 'd396855df07644f1a15185d5d11fdc57', 'closed', 'a caller closed it', 1798709654199, 'local:operator');
INSERT INTO public.shares VALUES ('d716b00773524d83a714c3972905067f', 'default', 'default', 's-efa854f55624', 1798709653462, 'local:operator', 1798709654039, 1798713254039, NULL);
INSERT INTO public.spent_tickets VALUES ('a-d90d617f6500', '127.0.0.1', '9aadcb06-e1b8-4379-a7b0-70709c661c59');
INSERT INTO public.steps VALUES ('default', 's-efa854f55624', 1798709653462, 2, 'bfbc5bdd-f30e-4613-9845-6acc7f748a3e', 2, 1798709653697, 4045, '\xb639c3096afb535fe3c488a2fe15b08c0a3a8488f28b1dcf1e4d01844855e8b7ca08839f965ff71103a0285b47d689d13ca428cf94a5641d484e506a47d6d944c87e4d033bdac07ce7c92fccc6d6a451050651d4a5adadeef066fec1808b8476b20e37d1235c78013e85870cb11f208288c8b59424bcd71f80769f26bb1b3d294aec549fa581e24d9e2c46fd15bb75b6a23f4cb43e040870fb6805cee6640d482cee751690c8dd3c6792983e0046e66f256b8a7ba0ab4a5bbe68c7b79dab83cb7f9b0dca1b87e11816f5dcefcd7571455d78d1c42165a17a7bfa1f101ea2c013bd9674e1d68d0903138d086f6857e8acd102bd6e7e5de25980b4c5bf321097471d50a2f44f4c4fded7196927787810f132dc347fe227ac866a24be2923afb6a1bf620f5abd7ccfd51b82ccecd31dbbab1790a07183616b2d8b57db33c81f35bbd25c79a929d62b8f81eb0bdbb63b29df06ec984b12ff168a4bf06f1ddd526ee481785d78d082464dab9f79ad0567a555b2bcdb9e783144431ca2648dbccf01f2f2f237f86d160f23e411c71fe299df1cb98cadba5cd5e070c5a79108ffb29587a41d1ad6e7ed7a76393bb10d87bdb3e53b112dbd9b8280bee6905205063cef23af0a19b95d33266a94d2347716b46f1b69e48068742cb6258e6726c71c707658f9cfb77f7d4e7b135420e971fe9e5a82ea213b9f862355589c77841462b4ce9a8f2e077c623507f0e8424413e3882b4d4d7bf40ec8fe6f4ec71306f8a80c2d82e50f0aac20977bb153fa05b4ec189b4d56ef462bc89f52f3f1e15ec1e5310f3b96bd8de224b8ef8221a9bd00f9f9de2727107b7ba4e5d0f793b514b5217f0aeb63127dd19210796a340b7bd51cb837522d9491349c64597481e6213b9beabf03737f5ff62f7989a970b465e4c9d4e8b976ece181884a164f2ca874c3dce41541b326a1cc16154a736e0aa778', '\xb639c3096afbc255e0ae319f1da28f371cbfd8494fe95b0902d4f8b1e3efe3897b5d9111786e2c36db5e09b988dfd3f8ecf94bb8124164465d8408b9719b88e033fafe731bd43d6d5b88abe95d511136a65a328626916a8dd1c3d6baea545ec4cd62a726c92aafbe5bacaa600160176a681c6ec15f0603da4f9c9687d880b09ebcb2fa41e35d16714cb3b1089ce60cef05c4afa197a00a9081c4f95b81fb26f0f942d350a20f05e4918e5644a7245da078a658c264b44c142aa688f20f22a42a492ce49db9be83c27aed723d98faae730fd67c0175a91338aaee74abfae8eaa0b415e94e2fb8d4b3dd973c17cf714d9e1e12118733c1a36ee221dbec91aced2da45403a5350c5082db4437928675ec81e30f517b78e77be63a6ea4e83e5b67d75eff27ac2c8a974ece9e718ac62cb8aa4f735bd2b61ad3a0fbe7c15807415f54e998402214f40021cc2dbc0a3f003cdd8b63780c79ad1df9860773ff7f4a9e9f97b3853ce74a8ee11dae146fbce17ef01c9516fc31775e6e8e779ac7d6672746408161e29fe2662f50549c5838c0e8474fb86fc991d4a7d97f2c3fd4da5aac5b9d079101e6143091ac3517a1953bd58a203bc11b7b659ebe8a64a841702eda9bc44601c8c05a1029ddd1190892b2d496be15f58e561fcb516c63f51f72b1efb76c461e4f54f0a8f25e519f4b21d376d6e9a456d0e47131a038042801d2457d1bf1eb2f1bb7b060bb841bf0e7702f7fcaea4f7fc9ca395ee16e8ee6f325a42df6bd6285518de5fee5889f4648d5fe978259b18f1ca687d3c00dbb62f770f88567845f240881468ec373c00bda75baf49ca76935522709585a661b98014b8d4c328de44ae57b085b823ec5287a2ea132420e0fe11538ec71dd483c584102f86050fd6f39e13fc7fbdb0cbafe34837446902fd67fdeb2f6b1011734c2a777158bae72e019fe4a2cabce87993b6a15d9772400728ad4bb5f772356c55954318f70f1d2e753b095760fd474c2ed2f0fed0650d1130e061a84f4b22086ebda8831b4c86c00e8645497304898fc79d1fceec4fc354aba3b19626d6563d14c15d99bed500ff36a31bf88ba2898afcbe464016d1df2650e7a00420469a0b12707795f157bbf3484fda080ed77881b45966747fcc4ad1b8272bb0fbf6d22782980910528f2e24597ae9b974730c16c22416fd28dc4202a0fb3a4d59f1587815dcd23c800ef90e1d77b64da9f23ff5d4794da3ed5b09228dc0245145ae287bdc8089ddfce0f7a790fa325132083972d63ec358e59acae282b02c88c9017bf98dc14d0cbae857d12802ca948f68b6ba775b8a9ae12baf4390cfa080eb426c926f078c91616bfb55ecde5e3dbd105ff835e023960c2ca28b0510fd2b38f5bed80d3be70b7e32da2e03f131ecb2463a3812d80def4dd042394bd3f30734711be534f391df1ee1e187609340310f5078ddbfe5fca2d78ba099ba40299319bc4c4deaf9e7948fa6a65acfc4a67b11426fd285a3dd41df70f594a573593836c515c6c792b6cf325090ea5de6a6e9f3d01dd5283ec1fea401b2125356b2203996a2bd4b2a24aeef86ddcdc5bba36f0a386ba9710fb7860781ffc074d15088e31879394f978ee9c5428aaded205854bca3c4b40f1785e6feb5e7cd1e38ba0e9e1b9df81a4c60f2907a3725cf43865e8dfd944e2cdd57b25c3afdef71d0b847844cdbd5c87145c0bde9b97c4c848272af5dcfb80f11ab52c5fd48b4b721cad56cf1d44ab783f1796111baea7068bfda323a84ec40a1d94d8accfcb54ebba5f82fe45363c3d8d4a26f6dd32e1a67b5d6a7676ef466c9c905c07c4f5cc8f3ce62fb5a13c2f9e10398c763f408c90c85bc6cbd8c0d6471c8441be96650f0927923482538f8d7e7539ad42222e878c6bccafc7115516186ffc6f2cba78bfbb58b3a7a94d3f3849b4481c78ef602765273cb9fe13f6cf8f179baac306ba9ae47987d6525a93931cb583b74c37cde77c97feac8892834a2551684e9acd558ab10efb093f369a791ef59a3f44f01a2321214fb35ca1f2101449bb6d68e3ae86a76f3613dd16b7ee639bcaa1e2857b256c7cc5078d1daf62c4b90caa5ca8f5d542fb92e4801ca64436486fa083204eca56ec00eec39b8442e433f758125066897735e4f4bd9a7a9956ec98ed644d8861cf7efded84504461d296c9b2ea04aca80b1cd2a83a8ce122907c88bf936a21984dfcbd5e6dfe6ed96cd735521de0ba2bc08f4cf2ad186d8006af9101cf97ebe97c7d1b41f3f5ac887df7129135ae90ebcecda4b367452db12bc9aeaf4731f5c1382b7db8a7a566422e4dc96c4b128fd29f32fd0d4439189745e00d0717c2d7af99dc7d3aa7db3240d5622c96811503e5e741e75107c1fb44c40569a4328394aa6190fb0411d6c417097b0ee380879691727a65549d85413e3831c7', '\xb639c3096afb6ff0ebc8fd6dde6dacb193a74c838f8eaa1fd88acf987478a9e6c604e4664b4adc49c9048a3b7bb95773475ecfafaae75b26b687f519f7d350cda0f70c45665f327c58b70fd88c11d68858a2def85e6aad39b19bb9d44416efe5a22da036d6b50302692a6e16ca40102fd100e951075af51b8a4fe0dfbda32c400d810bc51cd3aefa61d790a4d389b692acb825bedd23b04612e7fd36217104235849a92650f6eefcd3bde4e8cc3ce4dc4ec50de7c94a1a50b9aa0949cdc6875685296812357ca5015b939868e0946906049080ad2fcfd6ce4c8e0d0133053f17ef5b90153ff1af189c7165cdd78ca178e7e3ea4477b52f8e6ae74d8e3494ac88ecddc24edec510f33f23faabf88576dbf08d07cb0d2aa2d077ed10d4fe94af0dabf1f54ae1e9f0d1c15a3c51dbd34746aceb023e51605dcd5d2892d64bbdc6e545a2bf6316abf2d6e36114735f8458ec03d5a46311f005f10cafae35b84585cc2d140dc5ae4f0fa745a3b9d426196e3c0fca5855ac93c604a3f539b965ad5868c4b236caff4a8361a0c6b795b290bcfc6a66c3c8c743a30350bc287448d7500cc07b9eae58556488721526a699567bec756b8b5f5df305b8482992091487bf85e27c174e2a567cb3a465443d632000add13dfa0db8fbe9847d6353cfc4ec436902a60198d017b2dc00e2b611d7fff49f7bd56e8c1b2888117382fc459b11c38d771929657dc93a5f1d4b49da9741aa0fcd8035246ad321b03490a7c2292317f36bed3d6be0d18b35a80a387109227c89adbf04025d590e57045e7ee24e1fa75e6db3a165ba5cba40adb59ca5e34406b82157565d6bf577c68f733a2877501c13119d272eaadf7173c70d7038c5c6981566b51d4013a08ac90d7c38d21d580ff336d1a43f941af40d4f342ac229f1d9198f11f58a690fc3df3e483a5c89a005301a1c5b153cfd0d844e73403110004f33db7cb03e86f2d380e5bef39b7e9ed1fca789bedeff98c41487cf597a8f19407f52c3781716f78979c8c3b8171ceee9f79a4d97e5dda66401630cbe636e256cc457c33225ab35e4bad3504c4c974d5fedc2b7f20efba5478b59c88cf88f522ffaf35c4817bc88c43d2d1ac97925a736aaf3824898b09524cc6f07f23452c32b66e9f85a9b0ce658c1a2e46f5de3f30981d47986d757575c908be1522c9f48c0ea4a9b9b2593f17b1e536f308a19ca9bcf7ded1c3212985894c4b03aba4979ad9f5be4cb861607b2173001b10709427171f2451c3651afde32bf05363fe42c5410d6a99b6bf31ab9899650e0922982d16b9a3fa951a48c7e75db3839669b08a5650b80d878315b51bb4f950770882366d3eb8b63480b2fa297bc26ac0f6846665d5dc987debdc81fdf41bfffabb79e779ffa2e00822d910ec9bd0ba7a9a9798f3970e75bac6285fee56282f798a0ab3da5e7db5da0705aef0e136173dbe77df6bcd87207cb3413429008a04d312c6827ca335c7c14ca3938e9565cdf709333f240a062d5977a61599e03e3ba275b136704fcb14655e6e11ecf420e70275736b28af60bd0617ac9f51435279e5104f8370cacf00889aea217eb38aa3dfb570de75e91d5b15d06c4c54280f4dc0971ee2e8d9d5cf650a8e7aa62af0c8c13094dac350843dbc401d6cda39ff7977b24f4bca3ce2e7d66b61ab4b455dcc2c0abd7f20138d89eda43c689f0bbee9e3a6da8e07d44d3e29f14e5f3c664924486347288a9914c6ada284ab211f3ffbefe83d0b3af9e01e1ff982dbb719d0b589802d88ad4e57281b6f29ad9713d6a3379ee68cd082f88282fa48949bc46bada10ce691ba75b5f0ba3fdf56a67e1f6322afc7cced2de5bac7bcd357f4024211637b8f753734a72c18f341bf34ef1ec26712c77aa044940b359459542dd7c274bb2f6295144444303241b3d2e66bdff8463992961853b04478408004cccf9723162cf3beb899e03967da6baf0d42b1f23efa0265faecc88edae02f2e7c1e229db7dcca38e98e149cc89b054f4ec11116e3a75a8601e7d1dad48ca0eaeb81a2ba1478ae9eb052b85d8f69f8f30e5904be84f9f32e0d5e7bcc0076e3014b8c662c42a2f68c16d5e560e1226accde130bb4b3294d4730402f4e7f40caebda2910d7c174717ca976491d7f236db41977d385365e7fa9e3f9d49a68a9dc8552016573ca57c10cbd00643f64eb5bed7169dd5127adf23e9108f9a4cf7feafe86e5cb5af2c190aeb1ca5fec75c2781d17b924e20bea8bc707bb2488759af247ec6096497eaaebab4160953b25400b73f52c5926c6e78ae301f5cfb9757e3b6272b8886fb2db1b597dd44996ac773287c41f7af8ff8ca87f5889120b7aba5fa33aaf0f1cee6a87ed2d3fa68616ec287cdfd35b3a91d0d4b0f897cf70aa93b0f910c6d20ce18e3d88410f8bad895756924047e8ed68688e23b2702c6f3c87c3e4bbf2635');
INSERT INTO public.steps VALUES ('default', 's-efa854f55624', 1798709653462, 3, 'bfbc5bdd-f30e-4613-9845-6acc7f748a3e', 3, 1798709653812, 3768, '\xb639c3096afb31f969655fd602817e6345318961c003689496906026d383688580746688d5fce1ada439d0f305e1eeadf8c965087de41d4445987c223f4b058f14dde670245313ef2dba5957ea61d76282c6a595f64ef9fc8e109d01692a7a9f1bf81b1332fc95ee22fdaf47ea0fd3745dae93522a51b2a4824fa960b9e4ef6b691d1701bff6cd4925d8c876c8e4ec604dca3a4006215530218cba3220fa29e5d437398b4f30d3152937be6fb182b654a671bcecb9b65b8f62fa2bb72629735660897abb24740bb60f63c403d0091e8635454015b28057457cf7557c9c8b986c527fa42dd78ec33794602b87e88f18112e28dd5cd4ed6d7e73e8ea8a2eda42d322edbc1b85677472d78ed85da700510704018ba5c38667caa931dc911bebdbea79134efbc844ffc39f940afcbc71b5741abec2026204c9519af0c5fcc0a676b24079050254df73b9619d1ed505f0eca3d59353cee09723de2f0f0c91e1d7807dc7a873b385b01e49d907162441f858f081f3f6a077ab76072fe7238baaa0ebf50d1c79803bc91679bda8', '\xb639c3096afb74df1d9ec174ea96468b2c64bb30fd90cc56aeff9692c7a9a8d7e18c5ab92ec2abcf977691a96a0a6b71258fbc15c41e11a39bf826a809e28fe8d224db2782aca6d3ae78e392cbd654c67cab20debc6311bdd51fb4bf01d7fc616fc38297a679bf9b4c08e6800038d947a37dbdd1199ac6dbfdacbe7f3a2756bfc7bd7e7e5bcc047b6c9a56a8a466d4531cafde1b2314e4067ce0ae4129b2effbe7869f1c095c4d9614a03d78f6bf7d731f9e30cdf71fc573d8e92d41aa002b95b582275cd2f7a6f5a258da00d8a1c1002c81b9c307ab92cfa495d3590b97f213e1a846dfd3f5a26b34c7c71b8d8a4f69f78fdc832c697b9fca2725e0f7903d5565fd35d408e7c0b86e8821e2dc75fa79ea148aea369f97f5504c0d3cef84311edd60172cf208ab1b25c798d7c36d1a6a382444c18c858a4ec3311d70d1ee8ae3b47107bedad66a9d3cafd802233287e7cfcbbee46549d8e9603a26b6ea025569c97be58d3c0d9e25e80e17432a02b586fecf000e969de86bf13fe387cd830a46e50cc034a232768f6c0ad7905a0530b5f4db9463c5d9e41f701be8b94039450538111cee4245d8b72b535b96acd82bd503198e833ad1444501fc5dbcbe6778ab32033ad996896ab66f5039edc2392ac5ec41fc65f3e287b5d0fc68a701f96e2e524876d0e442c8fd8d7e5058037a402b353e5c44ccabdb062d4b15d92e462ab52b08970f24fd8f39bb6901b26157e2b758ba72bf0512eb7513d3adf74e6dd770892ee9dd1b1175a72cc36ef5fb3cde1ed6bf7fa9b5af974e05f43cb61f1c825a8d4462b3a8f28494575e6b7e7c3455f487746f356b6f72aed4f36f9bc71f81e8e3be266adaa2803b21b2b4cffc2bcf0bc0d3bc5f00218731507df9c2b386777180b1b9c0e2db1b182c2b6208556a1e280c748c00dd2c3262cd250f7397643cc40df6194abdae7dc5d7fb09e6bacb3110d0acb3676602c3e66cc63d8bbf465a1c09fc35a7f46ab22be77a9bd23f749f366d5f1d105edf492a3d9f809a9fdffdf3d519ddedd48d51325ba98a32e9c01cafe63ad29da85139d2a3f4cdc8d55fbec78f286fab072cab84d312db21b383b2e4bc5f8e743f04f58c1010c1fe145b6d5073ce8c0bbaa97cadb253d0e6d762ca9b0ffa0a9a0c88e01a7a36e82570108fac96fb87860bf11bb59518d46ee213368185c169b38528c97b897deedac2ea78835451cda23f8a61d94c45ff9682beda7ff37092992b5fc9df53eed189a446d1a9a9cab2eaa61538d517d0083914ed7672af0c3fc6421f0c9036c0838cad64e45ce69f268907d482195e502fae498b2bc4b9205f66a3031b46e34cb72477dcd436bcbbda419ad623c04b02efac0cc5b9c1b7f264930223a848751e3eb8c4584a38c42c9acfec2acbcc024196ff4b2d8788264c6b1bd09c524948dcf6e909bf02c1f568fd15002960ddff4512ad3e2f0571402a0d8c585781c4da6edb3b4f49a3ddfef1bcbc26623190b181a72c1a86b2e60dd7959a052c63429d2086fdddb56daa4f6b9dfb2f2f43c1cc560eb6ed48994c5bfb55e3c04e3ecb7b11e8aa76cb79913a2813131429873938d009bdc28c6a06613a4b0866dd6d095a7cbfb3a3dfe34c59247a640d83cb676911f5f9db8ec2fc9405e1683747c4bbe1edfc07da0a60c815d2f19612aeb6e1a20c59e3071df6e1dbbaa70ceac541797ffa842064cbeeb6fb0b4438b9bd9556156a29cb8438a5ef47ec7c34340553a8e5e1bae9fbc9c355dfb860f80dfc6cb314634be544d50244eb4904b67485bbf0b70ce92094e04bb3b81ad74ab93a46fefbfabb7d5a6bc940179a2be1ff0f30dffa316bdb43ec100e8399a0a94bad2b3745d07487cb33e443421896ffa63407f443355da106f24f288524834b2b87a237ec2047f4da83892ee5c6efad016dfa5c42a735e288764167390b8038a0e74acc811da877d953183cd0e01a1b1b2e2ade46b26a0f1be1b6f6a56405c67bbf0b44d3c437d0d154ca9a3e837bd8b1ed1e1efa42d3711f05e61865399b56017d07cc3c055453258a7538a32270fe5ad8ac90c4d6022b0ca8ab82ae11c88a0cae279573e9a890ebddd3da133a9e0df00eefd87afe62260f086e67482791eef60ed1663c142c8ddab9cfb62657486317abce42c5be256d74e562477f6dc6160ff6909566fab4e39e2f3c47e85c5645d275ee999093d493700007c492e2a4f20e7bf7b6c72a5c6ab9cad8e4bc6df49b9c7033c7d8e4cdc85bd0c8b1ff0d6905ae7f53d6df16ca40ade6a14d7ef11fb7229e172ce0066d52752a859eecf58e5e7a8e118fa42e38805d35836834f4bfefaac7838033e14f6d9e2c5f3dc65fbb0230e3d7c9dac1b302cb72c716ab2189422f3c5ad0495379a138cb1b8c8dcd0845d865a55763780c18f54becad8d96765993a16cf8a3707a4c2ae61be09bca4dfde2fbe6592af0', '\xb639c3096afb46d4587248c8b835c23ee620c417227bb22fb4f6cbe65f551df6d340310f1e45c6a3cbfe4f929c185815defe28dc62a185adbcd9e4278efe3dd17282931e97c00acb55ecb993432cc77677a927b23124988334f73f5d18be8c544aa2accb47ac06377c64f16e1ef08c16f70e55922fba64b8c1035f79551d77463f7d82428a633b5e8fe3339b90c68c9f024c171917f06ed990135fd9618d86aa7f6a60150f20ae5c42cc7167e7c54ce16721a92afa461f857008a996e04e1c33a95f3c870eec22c10c285eedceac0254ff0bf89edccba54d3ed8eeffd10e24149c8771aa58224abaa9828df60adc010b81f17e8878635ebeae9e7ba1b76a5068e6f4f3e1df9a5e699868939f1021e195cd4a5d3fcce80a2e5497749ded400e2a3a89686a8c66f66b10f035d1927ca07ea9da8218b3513ff7897e58e8191684d1a5392cf6728665d8756b45abc4a277f42820336123bf2250609b8788e9e81356938c0e5d60b74e15edc75191ef7f5c098a59370b02fb596f8ba3855e9019bc346c607284843b3c3ee7d41ba66942c5f102a48793e1b9f029f9b8ccfb011aa22b9209ac480ffb55265065d9d9f67a02d5bde0a4f29efbc424990077eb468a9be3938b69ee99615cc7443dc2c8a46f742e6d98140c793b165f4c74ae2fc5c6ddb56cd5df7dc7fb95c40856098c4752c1eeaca52e19a5f61cf27bc82154f5aea4a0979692dc6e6cf5eb318ba5e83b5d93040d8f8a05b589e2e6cfa18c1651113801948d3c3658a8d88259f557000589a76daf629f66453efb38554de80539a22761a68c4eddecece2c9241c18f6d7176af9be3c0d1ae097e3f4768b286ea0e8c7f53835c225244c55c87bd25227ca9fdff479ee590ef8f7c84d8b35df224f57c990c1ae6d270ae3276fffd13fda143705cb7f33b62e711a7cca38b4cc530b13e8376b716d948b337aa5c53c7234af9e6bd0b7e94bf8e9cf11f3a3faced2304c49cb43d7efd8635ef3c2513e378e46ce9c1dcac06dc4df280d0f12495a1df4aca39db4cc96e5bb84d835b658b19cc4932ffd03ca1149a592f607b32f9f379b3e4d3dec9fec352c1b85918c140a90e0eaf893b763dac72dbde2d311c7a0eb3a9548c40c858b3c354030cb119599f799b643f92b473ce568de50cad213dd4316aeaa4067049f9f29f4cc6606666bac0356b4604e379a4bcbe04885c13e8b99c13f26f948134096600345c8327a211c4cd46e05d07be87e51b375fbd29a6735a8720b603f2ee0ca88a7f22a91d402a7b21d7953e03685332ebae25c5181f82a638cddff73062ee74c73bf05d6d4d2ff3edef0e20df0a84f0828f49a9977c91369cd14aded358841cac9e2d29cf244f839e5464718f1c532e68dfe4ae443da0c655e343884f48c55b3eac013ae11f4d612a8006304df2412566f7297f070b5f6807c781787da71aa2c2edcda6fff2f2a20197d74c28aefbc0b8a52b72bb6c427711f54722aec646b674e7b0cc639ecacab3a023bba1dd5c61b05c3a52c827034818eeb3245c9180c7cce4c453b592189569647c8a4d1d86cb9c0b7146cb083f9f852ad879fd4dbf4ee503739e83d125e4020add5e0398bc96ca5176cae0d2a00858a43047d108d403c5c0581ab51035e24e37d02a9484a009cbb6ee2c3dd7f2e0999881b960b6af952ba5a59f9687d64bbcf8dbea7eac49868445c66c51ea58ad393a6fb34471146e5bf09147cb22cf1e6cfe54d564da33c7485642e32d93d46bc953210c412e9f9b1c2773e67c30f12cfa806211116e73eef906bd2d7b6dd47cb8b0d7448e1c00342262fa0e5ce37d3e930787de76f215696e7ddc0e4182e8525ccf328e3a29d1ef64322cf613327a0a1814ce24f61fbad4110bfe4cc4bab35ecdac45855c78ad386058f0cb13e83fdfadabda1cfc8683348598a95e193285d6786214eb69386e360af5b9520041f639242533902467e423eaf0b38d5304a7f370f32245debd67b794efaa7d359d87bafa1f405b8ecd36e3762c5ebe35c35c5b333934af9df09264203c41e6b6f105b47a711aceee3d3924eaff4ecb6fc4ae60a45f5e3750974ce82995b4ae5ad01d17edad4394ada87afc13e067cc73f759e637ea9830c4bd22699a9f5414eea1603bb114ab2e2edd947c774050c058b2f5d9c50873a5afafb849baa27d4394d675b0b108e37a7f79b80f3f49d571b249cd41b8b74719fae9f525bbc0397786f134dfb8a5ee5bbaf58e984606136ed7fdb60bf7887f1967ddc06aeaab832fe2c16584762f27d70013df4e41f83480c8dbd3a7ce9fa3fc579ad10597c35988719bb706b82dff4d5ddfd36c86461a283dca2c0aac26636f2909d91948e15b793587b1ca4e7f9f7751fdf9e3102fa813060c9fba36ad327e80dd11d2ac33d404b3bd1af919e84ab53bafd01d0e73f276875b0de4c50fbaffdaf8dbd5e5e18909b4b');
INSERT INTO public.steps VALUES ('default', 's-efa854f55624', 1798709653462, 1, 'bfbc5bdd-f30e-4613-9845-6acc7f748a3e', 1, 1798709653611, 3438, '\xb639c3096afb336edea32ca008b45cffa43953b11e15add07ce126a4de472446e137236a33145ffd3ed9c98c9466819bb39f26cb9f658fe685e1376d5de6007b5678937ab024aeefd67d24244b9e63ec47b467fd3706c9d70b5536d56f3d0720073a4ec82d5d78caed71ff29a817b7d8cbd54bf2b79caed00dc2499f6c78c9588a2e66287fafde87ca8aff1273e7b096687acaea0745bc4532c1687da6a1e1aad2635643cd1548cd23e225a456ad553bf7d2d8133efcaf68461bf9d45a715f4c9116991297c14bb63a24046ed39de5d1738ad60ba822e4086d38421684618a886aa8ddb7cfeaeaceb2a4b1eae5cc989e40cbee0b68502148c29294068a4244032d427f28a4a6a3c6e6fed3c033853ade441585ebace1783f2f273d03628b433492ca32422913106944efdf6c5ce66aa065585bb2525fa0c75783e129888e3de1b2aa76ace1c4b2c2de892ff2ce1c478688ece819d21ceca3333521298dad2e28539c7609dc83ee8731ea40a650f18081640e50351e5b927dfc45b526e38a77ab3e4fdf7a3603a8b33ebeeee27cf21f9a21d1828bb906f0517d6540a81243560dc54607624976c04f9cc825db7779b8a03dd369446f5e31bf2a18cc40c76f10ed98b5242d1a4bb5b7aa72ee8369dcfa014f313ce78c43878c72f04654768b22d881f4cbc1ea19313d76b88e6de07ab2281222401516353659d7f161ad21c7604d6b35eca5de5ef9714e0171af9cbc6992ce00a600335f8c14ccf070859776cf3f8f309607f4004f6d8e1f2b9d721c5ce7b725ac7b3221793cdda1b4acf3', '\xb639c3096afb27d988402628af273f1695bdc581b2bb44b7c247449facba125d8882fac0915ba67e325481667eb8e62c8cf9f1a73ecd0dcc0b0506d19cc5163c13ad8e6ae944ada3f6a338d203361dcb1beaea155d5019d3f17158c46f2cd18741a9aa631e57153529d0597be8d34c36716a0c79877cc0710f4d53a3e7c15847e86111873d4c4297588e25eb5cd0511ed6fe2abac0c0832484ef7c1d4dd49bab1e70721f21e4b6ef9c912cc920477850666edbd88981c73c6f696d1150b9d700891338b8ba1abcebc2f820fcfc0cd6f6db1a2e87ec66700102254c68094af4d41e448ceeb8b6c1d5297ddedbd34e3a8f616d32ab4b8035789c903a762d478e438d41df24f9240f5caf196bb8a9cfa650759c4af21c4753a115ed4558477d37d7f88b18499fd79f5fcf51deb1ce978e3c26577e70cf36dc70dcec0f386d37c84e9bf5ead9f25dbae201b81f89b25a33f2ec9679eedb38e802e9a97adfbca677fe0ec363e787a7826e37c11c7bf2f21f20f4c7f1857fcad95524b18f8377179e3f8901db9f17a0dea19a2091f9e2cd16e53ef3ad64b4c74a9f336eba2901378cb7f66a002e9744630c86f5cb20decf874d8b2b5a8e1c335fd48e52420a498ab1d6b302d92ee1e569aeffb1b9646e31494370fce965faaaec28413a43908a4463a384ff17c1f66d1054b80d1d46a4c86871234de113c94c8f6bd4dc0d4551b2375b67be81045b182cb809086abd05db9206ae32081b086eb332f11b41f2b15a21bd7f2d5594fdd86b68e7904f68ec31cf8eec2b71ad8ec710dc9f645cee6440ad29671f56a8e1e1c321c3e86dbfae8f79487eeee337ecacdd2887e693ba623d7ec17b41092f083c77bbed870171ee42fda619d95bdad3e9e3b3e5acd9bae5dad4bcf0abd3a659f68afe087cfe11d40c4867c8f8ae01dc403826008ff4e82d6538967d1dc931e498caa699fb5e25fd8f3f3b0f062eff3549c30cc1a6df6e5896b7c65d8c8bbeb0b1eea9c5e0f1f77fb9fd3070dccc5f21cf395ef5843db77d0cfe699d2afcc74a713815e090961e98194c10d59ce46783c2be59473bf7be0c93c83e480e0de4223002ab13dc025be2acef3e4f642cca46f9d6854682e7d6e6dd6c7905adf1dc386d0c6aae2b4d2aca8745f7fd370625dafbb8700bef32541002b1092cf06d56d9ef515a96494a7db56b764ed4205442bfd5b7b72cc0bc24f9d3ab67706d300e25db4c806b8c0aa7d596704099505a0b28a8eb9e936114b275b4d78dc5799538bcca563e317ac8a876b90d8dba339ca5b321191748e058cb50d11c9f1dac2050416e37d5263eb6e14eb5b0f11438bab1cc6cceae6c7132725d7f00cebc91cca329bf01485643218532e374bb902a8a32bfe07102a4e2e0bbb02bd58f41b3bb38b2336ffac21fd5f289c36d07d2868ecd752d2264008d054914afc6cb20ef40b28306278df9b2ad7ea7b5052e3ec064d142a60621a425b185f6904c07c220e447e8869eccb4cbc2b81d02ccf2741194080735d0811f2088c449480e3821cfb087cc91d6e0288175c4c8dba6aa573755437097d6aae337220361cad775da3d828cfae30b248ee108548846c42f9a52e0ae1d9ed47cb9748f9353c727bb91e2a269fcdfe1756c8d37c85468e8057b6f4faf4c1e10b1d2f461a34082e8591e51990eb98bf6142fb0dca9db77569a166e6808020bc96ce3163a605814d2ffb99a36c7745599245ab02380cb558d276f42b80b65000508d196', '\xb639c3096afba2ce5105a8be2879fe724ec8e311af4788f2ea308ede897a2a40ca64d1dd766af0883a1adff7d6e2483916dda98584e757c1e4d1cad25cd84dcb7fa8079313f0a1012c6349d43b14524c3d8a3d7eb43ff3ecb8f2b80fd8ac39fe84e7d9a885563e570231a40bcb4677e9f8986af0303750505f074c6d144acab2a107ac832eb6531a852c6cc3969e8d9e6ea9ad8d828ec389244780dfc1b0670f636b26358f8933c8652c9a7953c9429a81bbd6f7e2f9097a5b3a2d48c2b37f9eedeedae87e59b4c7d50e68edfbd78efa25d0a942dbf22034022621c7460e2c8090dcec2cf79741a4032683d18baedec30f9217516e3bcb6fb6d840669ae0927399bec5e8faaa49e1ca0db1b459838b00b295aee0767adde470cf8a085cd5c9d4eafab615224ffd58e5eaf91017549fcecfa3e2417c9acfeca7f9646ef85564449262cf312e617cf88a450d9b11aff6680fba7cad4905572edbd435680c58a966affff02ebead09c15d4bb7b6c61299dcff9702ae77ea9f171e7c081939af06cd71c78dd60696733b4b17b089694ffbe694dfac3e446dd2a53460338cb959bd1b00ebcd9d2ed3bfa6e1280ee9f81d8fb6cd1d9f4b0f478de9daeba7a0a8d12ce36589ba33354c95aaed61ae50830652c3853775e0290204001509e1b7809af2d71a3fc481c2502e0ee6cbb6be0c8a0e4bc26531e85cae1f244c5214a788be5165e362efa31d4d45e30a879952ea0330fb4f0db3acf3080a2fc0e9d715d48e115fe23f4445037f6d53302f15e8cbe4df4bc052b1872830573772eb07836dea978fde748895e1d14b4c9db7af966c54418d9cd8edc6dfcb82046564e2e4682137354c98ca35dc59c33384580a23f3511525bb8b7d698bcdcaf3bfd68f162ecc496fe308aaeec200db1737a77eec057c55b417d39d4f07a5bc500ebe6e319df9f60c4f4179f46a9dc5030383a31c5e0bba78e394ef58b21df4a0cb046a7f9fe5553842f8b19f642369b963b55db57cf95efca0641f6cd6d8de0dea6ebb096fdeda0be6a642c4fa834eb6c9d2d782203762e0b9de5705b19ccd4150c8a82851ebdb2ec42638bc46abf7f41ac59d2fb6c910cc152bd9b3b0c0b5e1fef2c7184724ce6e2fc0f2e21199ace898ab6ac09336c7ff9d431c5ba6a888f94d53fcdceeaa7a4375dd1b9a4d243979f2dd731181ea466c861a74e3321e815e55604f717de30ae1f2e7e4cce5dc4f5836ff4c647e7078d6482b6878ae7aa52de5bbeec479876d37e884274c7ef92ecb76310a86ac8040553c347be490e43f55f9d7c0447d5cadb7c05f7ea8674a3e4b08c4bfabb8a01e3e90eec2675d6856e5af728b3bb0ebe88ba610fcf78a8d10b249702607aad3814762fd714716f485c7a8130b1c4d2afcf72773b3e160420875fab0c33787309db2324d6fd6b67a26c436ee6c16e6fa33d51f5c78ddda6c87e8a6e73631697f6576452e3b4a11c7a37df7db8a3c9a47e8b32b89c823334bbeee7b8694da9faa63d2852d4fb77f5b112c89be997656ae5a7af3e1650c0ee3e9786732f72e3570adf5f521d20e8ad9dedf35eb3bb1c596454b94dccf315e33007577a4683bc946d9bffd439a28d3386f2b278a914670360be22aadc2609163a70809b35f53ed9476fabf70e7ccd7f43723ee22f7babf6e6d79ac4885ea3b6b922629f472de420739b6a73ed1c505eee3b6eb04fcfb6ee264b8b7a5fdd74c836d9b98ec3ce03811babe97438eefc6fd3e4a3d75f774ec9f06eb4e04f5eb0c2ee49f58081e9cfdbdbc0b852d44bdab7084feca29080b5970ea65b25e95b2f651f3cabea310f8bd16352a72f64e69b5ef16edf9e498c52d1cfa8788a7636d28c220acdd1d9576c2f039910dae150a37a2f5dfdd77c9aa1cfb4bcbce49eb53159846233904875c98fdf9ff366402bd7956c56be4ef9f1df69fb762d902dc56c2fbf310e3a3f9b81c87bfb14bb556148a21b1d5023337858573109210b8059fb88e16e807ea39d66644a97c2477284b25be2e46fa3f23457f2286409ef366be6c85f9a23245467fcd712336844f62d867c6c3bab41f891a770bf1d87375728940a6393e367095d90a73d604155e584802bc0639622495a7299b124b9b303a7339ff5a37bfe12677b6b26224ca6f55fb930237001d936260cd34a098344e9a052df9b45aa33ad6060fcfd13f3cd1cc9567aea3bc0f40d6cdbabcaeba47380b640fef5a7f2448c60b681250ade37410df20ccba4e2821c6425efa43a73b94c47f8fefa112c3339d67cfe14f218df174611d961a43cb98dddc69cb18be228983bd5cbc20eb2c3f27ace88c4f60079d5a36cd8bd6b953d482f9bd4e6cedc6361473e3a5df3e982f498ec9d9b1a81c9645b10de936e8fa079652e23044160cb781efe862e926207e605a70cc9f9ec17e43bbb45ab104a1f476558c');
INSERT INTO public.tickets VALUES ('a-d90d617f6500', 'bfbc5bdd-f30e-4613-9845-6acc7f748a3e', NULL, 1798709773719);
INSERT INTO public.vault VALUES ('persona', 'default', '', 0, 'east', 1798709653449, '{"server":"http://proxy.test:8080","description":"","has_username":false,"has_password":false}', '\xb639c3096afb827dcd6f29556a6acbeebce9667e211b6cc426ff901bd7b09d89c621da53b5790db776d679206d');
INSERT INTO public.vault VALUES ('profile', 'default', '', 0, 'shop', 1798709653950, '{"domains":["127.0.0.1"],"origins":["http://127.0.0.1:38373"],"cookies":1,"local_storage_items":1,"session_storage_items":1,"indexed_db_records":1,"tabs":0,"earliest_expiry":null,"saved_by":"local:operator","saved_from_session_id":"s-efa854f55624","policy":"default","owner":null}', '\xb639c3096afb1969d0dad0ec0995df59ffe08b45c570e58330244c77594f3c5dadd9656c55ceaa08a6ec5c83d6bcecfb4ba4d4178a3d46177d8b284bf2b5494d089ebcf6948e81a8096fdcdf748199aac68f710efff51d394a84781951ed53117deadea4f57d6fae064207688336e73abb3b6f9882db34991a66bbe3a99da907b127da4e0bd9b6ea421347654c15c037e37a17c481c9f104124212593c039e09e724353a4d2ae3e32a5caed2d7b38630afff47a81a74b6cb1bc9cd87f0f0f008949f098b6bfedb0fa0eb3ade00fab9f396b2a9cd46fec1cedaa343bdb75e3f5557b3bc1586b13183837ebd64fd6676b82f84bd4402da8cb22811b813161360a3816b7b5791e8464c85d837853585da0c470aafaa895e50ca332808211d5098bd8de2b55bf204a5d7a5a0b78a911d292fe1a5aafd9ce83b2c84e21d5a2f695f70ddbd801dc40819db27d81cf448d87b43544754aa2a32f0ec216ba4e48b21c2d7d10915b515858661da36f7f6ce5e143677cb5b8a7fda8f10adb600895feb54babc224f8f8c3da3c4b4efbd8857ebd803ce9d4b377b893ca93c003be3ff217f236a66e7e803ecbe56e5092284b5bc74ef0fbfa285cbed3978cfe11dc5780bd49b2552e66c4060b9f3446bf0f06f54353ebb7a58ac17be45f05ad6a082a82ebce98334b8acebef71aa59314995');
INSERT INTO public.vault VALUES ('state', 'default', 's-efa854f55624', 1798709653462, 'cart', 1798709654033, '{"domains":["127.0.0.1"],"origins":["http://127.0.0.1:38373"],"cookies":1,"local_storage_items":1,"session_storage_items":1,"indexed_db_records":1,"tabs":0,"earliest_expiry":null,"saved_by":"local:operator","saved_from_session_id":"s-efa854f55624","policy":"default","owner":"local:operator","auth_profile":null}', '\xb639c3096afb2a915a1f176579a22edc57c9c17526b856a5bb7b7ebfbb3464c4b136cccad9e6c62f6ae150906e06ee93b9bd2256a38ed16d5dec5e8aa82c7eaef67c41b5487d2d9748f7cb42d820e015866c59cf0d48a823a30c1ee9ef7d5e62d8563e2185b5e4bc9addddb682fab42e9be40e9e21363ecd40ce0ff757d139963b77e5df1bf2b8abea16e3b147b684a4540a4031c6835358eba5936fc07a102f8c4e2776d3f4654599598dd3260dfb927d0edb6d52ae918c869ee4c04a8058ce73f48af16cb73d7302f7464973ff58150e00261c186527582b967941ca7a58cc8c64dad915c58c833e3f418c92658f24234cb7711481a62d0c2c6803333bcbad1be1f3604fa841478d66ad1fbd6fc7346304f33f98a619b0e3bd39ffbc0a5dbb7361a5033824f965c86539020fc5753d441f887a65b5b3327fcdfd3d213f24167ec05f5ea75b4734496a079eb11bc8469c7274a750b99d7304f07b9497e7d8aaf0b843e5318aa4239e97466b4667ab20394f894ad05a170563f11207c998d516b210bbbae22e341d257e171d07623c487aa506915716c67797cd77d012ee1665447726709222b42d7569793e340b29feebabc61b7dc6f464094e5f24c7604e540fc341111a9f7c3eb13b47b0231e6cd0030cddba3e3607216e3103b6d275b573602cdaf07b699d9ab1f1e28a');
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
ALTER TABLE ONLY public.audit_batches
    ADD CONSTRAINT audit_batches_pkey PRIMARY KEY (part, number);
ALTER TABLE ONLY public.audit_countersignatures
    ADD CONSTRAINT audit_countersignatures_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY public.audit_events
    ADD CONSTRAINT audit_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_parts
    ADD CONSTRAINT audit_parts_pkey PRIMARY KEY (id);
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
