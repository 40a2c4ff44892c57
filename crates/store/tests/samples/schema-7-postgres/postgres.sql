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
    sealed_copy bytea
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
INSERT INTO public._sqlx_migrations VALUES (1, 'start', '2026-12-30 00:59:45.451727+00', true, '\x41b7492a784e713e2173bc96997065814b173607f3c441395e9da0d8b71f3a1ac68e2736f439e71ef95ea91ba6b93f67', 63551916);
INSERT INTO public._sqlx_migrations VALUES (2, 'logins', '2026-12-30 00:59:45.517335+00', true, '\x403788ab8c5364cf556f105afc8d146786eb871450b586e36208f8107cabafdfe5b5cff46f14a38c409e4b31dab02877', 8742469);
INSERT INTO public._sqlx_migrations VALUES (3, 'watching', '2026-12-30 00:59:45.526779+00', true, '\x7ad760422322008f52d16bc77f2bcd7d7d11d885fe9993d15b4e10d002b84492a4310922c34a47ee48d0d232c9d90c34', 19079406);
INSERT INTO public._sqlx_migrations VALUES (4, 'jobs', '2026-12-30 00:59:45.548362+00', true, '\x85d8560416d7cb6c9ea567221fa8410d5ee2357f52fb9e6e1d25ef04c978018b66edeed9d54e41c9d9eca57aa002f82b', 36103100);
INSERT INTO public._sqlx_migrations VALUES (5, 'replicas', '2026-12-30 00:59:45.588444+00', true, '\xa55e4d23a7b818abfa74a1033548898593d0fd817b8a909efe5f96b0467a4d8b0fe2ff6e134a57b83eb37be89deee4b7', 25242834);
INSERT INTO public._sqlx_migrations VALUES (6, 'acts', '2026-12-30 00:59:45.623965+00', true, '\x19ce00c7d6292c7359182c4aeedf35c16109102d092e2d813975c3fb77b1fd45674decd1a5fcfc8a98c88b0303c4a05e', 7052132);
INSERT INTO public._sqlx_migrations VALUES (7, 'owners', '2026-12-30 00:59:45.632297+00', true, '\x3f37e402dee4a1cc956c39e04a95b656d0a6b3da8a593d9e30b0f847d6c6cf16d58f98bfa1221714b689305253ca26a3', 5779829);
INSERT INTO public.acts VALUES ('9216204e-9be2-4566-96b5-32fb2f3c5116 1', 'default', 's-e2024a3955db', 1798592385732, '9216204e-9be2-4566-96b5-32fb2f3c5116', 1798592385882, 186, '\xb639c3096afb70031bce373a59d49447d2c6e65c01bab00285804859395925e183e2d54f00f3cf8882fec55bac331c4cd56c38809896155dcf5eda3c6469ea769a4e74b54a51f9dd3c5471513b28c4ce7949db1e4ba296a0f672fd19902f36eeef3fde0ab3b6b7874f52c1a1ebddd2a0cc5af909c6b7058adf5b4c8a7a3396a3f794fcb4a2df5fc85a050dc1dbfd431d9e093d604f23b59089dea8c775a02773b127acc99637f7f5d27628ca2a57640ac28acb178a93ddd071ae38fabf5f9c8ed08c78660160de32114800bd552ed8ad6e5dfc2f05648090ed677e42');
INSERT INTO public.acts VALUES ('9216204e-9be2-4566-96b5-32fb2f3c5116 2', 'default', 's-e2024a3955db', 1798592385732, '9216204e-9be2-4566-96b5-32fb2f3c5116', 1798592385882, 131, '\xb639c3096afbf8a8acedd74b6eb5ad1165c3bf9c15d995d0c5d9f2d24168977b211deb6bd684966f2d511438a62a6bbe01f9276bfdd2ada4eb82cef7cf47097afc1de17507bf59fab7d114209550c61aa9d570855398a6f194007aaed367bf6cab620052c797a62f97b2571594edf7eb18a5d9eb6fa44f6e469164489936c09befed9f3244dad793b276f74f8f889529989439c2dda7120b6b9a09990acc6ed58a252e024a');
INSERT INTO public.acts VALUES ('9216204e-9be2-4566-96b5-32fb2f3c5116 3', 'default', 's-e2024a3955db', 1798592385732, '9216204e-9be2-4566-96b5-32fb2f3c5116', 1798592386079, 266, '\xb639c3096afb13c90f2aba948975940b8d7b5a80270db27847536e0c2c55fed0fad7f7968e285258d3d44fa15c305f54d30789fead272ed497e6a8ec9db5fcdb54a049e65c53abd9d35932702b8ef66f9de588d8e4d134cd2fbd14f73c5f4ef23af5137f563a4856bd9ae9dcdfde0d51b4fd8bef0dd406dc33d2e958b6b3ee19eefb1e55f8414f77d67ffc61e548dbb0b4a03c120d9ba7fe51d268dc085a2ecd625eaba6a53cfff35457ac0abb7d9ff044bceed80343c35a22c22242fc77deedc06c6e9512a24dd2fe74db5056a3b835f035d49e1462030ad649a232497e4df445bf5b7c881c070b587102cf0d6244b138bb52f40bd700ea3f7d33f1525d0f9b4d21e8b764b8e5b2b8c1e781fe1862074581447f03325f01df095be880f16e891a5046c4c95d322bdcf68bb7');
INSERT INTO public.approvals VALUES ('a-56a2d0ad5dc8', 'default', 'default', 's-e2024a3955db', 1798592385732, '9216204e-9be2-4566-96b5-32fb2f3c5116', '8dc70fcb-b968-4ef1-8d38-1d773212e6a7', 'local:operator', 'executed', 'once', 1798592386004, 1798592386081, 1798593286004, 1798592386016, 'local:operator', NULL, 1798592386023, '\xb639c3096afb65ecb546aa26b18f1e9f4e6522649ebb6542cc43271f05e967729768e5e2dd0d4521cf026a41863c978f2d0c31ae66277899f5046899fd43b7fa5d0e29d9d6ceb3e7f9c20c9ec74c100099716609253d30143e644a83cfbae68661aec3535d1ba896f83af981321f31bda2ba99696063fbf507df031299c88c0fab1b9cca85cf9cba051fffd0fc384255280a93f5b8027afce3f33a3a581c72adcdb1d714fa5c0541a35b47ee1b7b58560ed61cd8a67ffc8ad88b44675eb118cbd16f8de0e1365727d4d8e587070954cb85a2f681eea3e9988ba41a47b4a921d465070a0e22e99e76793537e06eee39cf2c4f4e4b9e1913ab4a0725c8a04637fe623c766c1a9f9c5edbee947c10edca8efa2fed41ff442a64e3ae8acacd9456d1f4aa16f5f45891a5ab3ff6468ddf99cac3f8985fb393c9ca1591ed88850631f9510a50495c253371cb0a812d25c7c55275d0ee654a70a782837d7fff66787ceca6c8ca2db4d1cb8acbfee7eeb37789d1a66f5af158a7321e3b1ea718a526bf8403fea075d602aad99f91a9d0ef60d186acd5530ddaa45f5cf66fad8f5920519f4a4860005a12472d3d981cc749ab0d0cf8af6baa85ea00b7d053e62368dac6e6f3fe9ef9d1f28c1c4a041b6053fc32532dbb29ac776f0c8e5ce25a0154022c836008ded4838ec5a8d60ef96f66dd569cb5be6630c47394135ff864e0e3df57564ab564d9c59235fbabdc086d9d795c5cbaec44cb321d9c28f839bd7848935da815c9565017701d1db67770e4c63edc93eaecd42ebaba423f985271c12d288fd44302ec0cfdc8d07309480d69ee9ad0c78e76ea22c03e358e00db4738548455a6d6cf78282313db6078027c888d79d5a0de9a7b56d5e71266968951d33bdc2a29fd46dc461b1f786fe1abbdeb4fe549bdd27f562e823371401cfa5fdff26503fa06fa8bd609f3358f1914fd99d3052e53bafd2073c523212dc374d73ef631537cd8df896b8ad5b60c4f7a95302819b26de28b51ceaa5f929030bff0f62e37981feda541c1f6293a6af59d37f9768016e4248d75169cd924505bd9e763e2d93821f040e578dc3933a4f0aea53fc5ff16675123', '\xb639c3096afb9aebbcf00ead3c9c403bd1de7a86cbf5c24d98c5023978140f47a9d54e9233094f696944241879313cdedd08ef57d4b3a4a66ca6a1463cca5ccc34e4d9908cbdadda6734a55d9013223ef4dbc53f5e0f284a85b39c6add33fc7d6b323bf458ea1fb97a8f5950209c95ff9ebfc9127933ceaf63686b918ee2ecc4d30a2f060cac7f3f5487e697defd589edd5bf11b3baddbc3604952edfbf528ca5afb543a3629656cdcd573ca0c1427f22c3b47a2af32d07f7ee435d9a4647a888ea34f86f10cadf4b936d393631e8200e54276173a1b153a9ae05cc9906f84dc7a68e9b171f0691800cef235e0c2edb164ba750752f23687f9ca841a14a4bc0b2b903009fa04f07255f78132f443274da8fb0122b30a5b4f31ff0462eeba777bf5add3a78139efd48283ae55be8084e78de0adc3be1fb670fee437204fdc1459f43bc2655e5f66165394522495949daaf42c38e3f87c9273c1d81c9e217e6251d88017c33c5e7d1d13c2087431d3d07c71dc3c196e106624c90e33febd2d3a11852ec57771cb2f03a005180955734dcc389cac6f6ab5c857a57df9aa7e1d2a61ba43ad14cd49c44ec218f787bc4de412b6f522b0906bf88f939ced072b883e9573fc875f3c0e4a3e42cb768d928edc43301ef74d8c62463807c5206851adf228c1469f5f5be3960a1a528ac8d978c28699fe49f586ba94aef38a91841d5cbd69c22281f60f69da93e980d7457a412b2eb1071662108edf7ab91f01baf15b517ed9b864cb9245509e9509207bc3192ef7710b57ef9d050df56fb0ba61439621f51643ac513e7efeef1abde0b7dea5a001b72defcd0fa640555e6316f46a758c19e10efd51bf36d68760edd778f1e4b09ed5099f70c1e05208a0fd04e10a8701386004e54ea1dd277b5d5a95ef60c820b4e7fdd3da2be1a1c35f1568718f37f886cfec444f7df3649e71ebeed5c2929dab87102b36f1cb8bf7ebb5cc8f0965795f7cb24b8a44d04a082ecf66f21fc8860d699d178b78c94565599c8fbbe8597470b00b2364b89ab044f822d90f67b6d6ccd4a100535988c6b913cb24531cc5ba6e79335d65533d4de417f458d8ca81ee7b70787732eafacbdf36703226062330e5cc4ab99bcbc76b0f62be7a305fe905285061a9216606ff8bd03786785ded5e88040e8d83364abb0ee57048fd7d7fb6865affd8d797076e3ae68fb2522ce7f186aad72ca35dd27834cf983fb031f70b0291d162f2e926056f31fec01ede3afae220afb22a861d5b4576bfaee7720c9297c9e5f221d6945864fff398c506a9c0e4e6fe8cf632e8b859e16eda7860a2e3fa25a1b26497f11c198daf8c2968bea76bfdf1152ed16cda82becf3a3053c75ac62e01656ccbea138938e6ea93520650c3c64160029a218dce7325be0f3196ab896f024f081916cc3da95be49c7079649f6750f742e038984e56851f5f4a95a3d6f4da02933df658c913706490ce3b551bef1133d734de2ef9e7aa78802b4c84bc978989600a847390643be868ffba9a58d9d9f4703675dcdc017de7d70bb88cc8a14cc734b06c11e5e340f3df020499ff255a22e355da19dbf681c5608805958964abc1b807f08a409618c512e3e1b41c39514045cf5db48de1d81e84a3d93f1a3f8c4eea886daa6c4941c74727e85221b1c48aa9abdfa326db44ae84820d8bd6bb719bb5702c710a82eb5b2da182f7d180ae4130b066ef49e29cb11a900bd517686bef222bda58cec18fa7879c6bbd48e44cd0dfc2bff64755de25024bb42242b06a2e7b00fd63dd9d141074a60788723b0c2f3761306106e95709088686e56db14b61a2c1ef4b0cabbdb8d558596a162eec186e5e58ccedf318d192086609797325b4f8597cf9267a059280daa07ea277d9df3e5f9dcc1a7fca9ce352f4a6d783476e8a75d7f33be88d13715e472ee8f9c781caef4f1d8e8d72600064cae29729e1e380be88d20e8cacde8775ac0321aa1552f4021c7db0a40a5bb962c2d6b0d72780ae4d5aa17e0c3e0b2030135f49e646e7f5b3c4a51ae23c3dec3cbee80536c7651221ae7b7f0b389b47f5d8912b01257d02ff9ce635c4966629059c291d7921d96f8445d94e5887989979523b095e7d2daeff8f410dc732f9cba50858897dec736a0dc2f0b3173bf0052b2f473c6c8a8fa4abeca843fd234f64927d23fe8c561442c142eac30489f2959172047a8b8953cb9653ad4caddbcfc4e6f267addaf72a390bb062edf1b02f7e62ba6b0d5170390a2cc05cc876db694a5518f6d0ac776a7ad7a86795f8c7f764ab11af424a330f8e657040b3b6cf393cbe30c26fe610710f26fc3ef4f949c1e74bf1f6688fbe5ad40945765c35e0012c63ae4f49940ce6bd0b4365c530aff2385c03d20128744f59b51e1dacc6c866666c60572273b90cc14fe40dd4417c6900e1becc301652781b9252ec93f9fe', 'local:operator', '{"state":"sent","status":204,"failure":null}', false, NULL);
INSERT INTO public.artifacts VALUES ('35414955a86145d6849aaaa63483306c', 'default', 'default', 's-e2024a3955db', '9216204e-9be2-4566-96b5-32fb2f3c5116', 'screenshot-1.png', false, 1616, 1798592386130, 'local:operator');
INSERT INTO public.audit_countersignatures VALUES (1, 'tjnDCWr7M2_BqCJXFcg8Sah1yAnp4LoNY7WAYRT29R8Wif2f7wA');
INSERT INTO public.audit_countersignatures VALUES (2, 'tjnDCWr7gtc8hV_S9EB-5s41zpw9qfcjaVdn-2_upN6wF3mDg6w');
INSERT INTO public.audit_countersignatures VALUES (3, 'tjnDCWr783u4RuCr0e7swcf5icSYmfHTBaHnQnos5OubsjGof5Y');
INSERT INTO public.audit_countersignatures VALUES (4, 'tjnDCWr7782ywt4pCJDjAD3xWdKCNd07YIRzo-a_fexni0Vl8pE');
INSERT INTO public.audit_countersignatures VALUES (5, 'tjnDCWr7h5CoX4t8U2KcQf7KD0bvu9M2X_8ZZ7BFE5iPjwjUhAw');
INSERT INTO public.audit_countersignatures VALUES (6, 'tjnDCWr7E0qP4i3WFlsjxQDG3i3YezB72kxaStFZuL1Hs65l1dw');
INSERT INTO public.audit_countersignatures VALUES (7, 'tjnDCWr7OJm2JjjF7lrNoHKo1SMU8unuFQ22lJFa5dCl2Qz2mUk');
INSERT INTO public.audit_countersignatures VALUES (8, 'tjnDCWr766XyjEvt77q5yTeRLp-voT4Fa8Pjo54vZPKiNS-knZw');
INSERT INTO public.audit_countersignatures VALUES (9, 'tjnDCWr7PEnBIsdskgyHbLOP1tDR15wTixCw2Hap6cXybydX_no');
INSERT INTO public.audit_countersignatures VALUES (10, 'tjnDCWr7d1UTudlGZm0YOXGguqpq8pQnB0EInXqdDy1x45zwYJo');
INSERT INTO public.audit_countersignatures VALUES (11, 'tjnDCWr7XJQFwJuD-t1-gbtqmaDAzmu1v-D_JJKHVJkzLYpbZow');
INSERT INTO public.audit_countersignatures VALUES (12, 'tjnDCWr7iVgv6VV0i1g-mm9PZtaqapxHoy07wpPPaaVWilwsGfY');
INSERT INTO public.audit_countersignatures VALUES (13, 'tjnDCWr7IbirGuYSZit8kj9l-khsq_WCwXN9Am__tzpZhE8uSek');
INSERT INTO public.audit_countersignatures VALUES (14, 'tjnDCWr73Fk2ezatcJDEGbxu5cOpNr4TW0J6Q7_FA3p5ObzL9A4');
INSERT INTO public.audit_countersignatures VALUES (15, 'tjnDCWr7p4RegIcRrx8hcpTPPZgCtU85gOV6hJvckJP7-UZ1d7k');
INSERT INTO public.audit_countersignatures VALUES (16, 'tjnDCWr7IQh5jhjTcsmGRkjPoMfbz1CtONBHJMrlrPd9Se2D2Mo');
INSERT INTO public.audit_countersignatures VALUES (17, 'tjnDCWr7bzto2shgTPLeZ-qsqtrDUMMgKpUGfqdhQD0LzTV8384');
INSERT INTO public.audit_countersignatures VALUES (18, 'tjnDCWr7_wgKHGIhKDSQ3Z9XnsVRUnZuIOp6C5KfAyywK1TZfmA');
INSERT INTO public.audit_countersignatures VALUES (19, 'tjnDCWr7Z6VniTvItcHfmbA92Z0rZ3Fv48XWa4jhDGvRsR7eFqw');
INSERT INTO public.audit_countersignatures VALUES (20, 'tjnDCWr7SJz8IEFbW58LcESn9E5XonQPKdebgr-PEy1Q4v40gjw');
INSERT INTO public.audit_countersignatures VALUES (21, 'tjnDCWr7qDPUyH-uf--pGe30vC0Iz36x0Ely4fiRlTZnzU7Fuhs');
INSERT INTO public.audit_countersignatures VALUES (22, 'tjnDCWr74oNQ4uej-MS1eEcm7O7SWO7Tt5CpNz16am3Al8BYB70');
INSERT INTO public.audit_countersignatures VALUES (23, 'tjnDCWr7QXwXFaHDBRniN1o0BLV1zTS9RaYmIm9j4v2MEjWN2_A');
INSERT INTO public.audit_countersignatures VALUES (24, 'tjnDCWr7YlP6ySZybOyF-JXshvG4J-Q1s6fNu3-QYKb2D8kfS8M');
INSERT INTO public.audit_countersignatures VALUES (25, 'tjnDCWr76SKVyCjtyoxhcQk-Dr4wQEhBmqsHG6pIEjaN7WIGR-Q');
INSERT INTO public.audit_countersignatures VALUES (26, 'tjnDCWr7HvLSYpmFpQj9DWjhUVZ0A9CMlJ-lvhtXo8T3RQ_Ts70');
INSERT INTO public.audit_countersignatures VALUES (27, 'tjnDCWr7ipyAkWyMX3TegBQDuqYZ16FvVhVjrn3Q2c2pFgMYFok');
INSERT INTO public.audit_countersignatures VALUES (28, 'tjnDCWr7hmGK643Bya_cLduuXTRdll3pFZukkAbEw1Ro0Q8mYgs');
INSERT INTO public.audit_countersignatures VALUES (29, 'tjnDCWr7s_19-Wutogj-pbOPOO8wvmF8shhFLLn4v8qZY0larIA');
INSERT INTO public.audit_countersignatures VALUES (30, 'tjnDCWr7_SK5-a-Vk81N_LAezBc1tFIrOw9zmZVyl8Na-tFEokk');
INSERT INTO public.audit_countersignatures VALUES (31, 'tjnDCWr7xj32HcpC35rt7gQjhNDdHUTsp-7YO4H4W4Ov_YEHaug');
INSERT INTO public.audit_countersignatures VALUES (32, 'tjnDCWr7PXHbUADXfl-VoaE2I-80GwT86XOdmH0h2864bGP4hY4');
INSERT INTO public.audit_countersignatures VALUES (33, 'tjnDCWr7frkj592qM1VOlY7K9hW3pFipP2JeXJgCnUmtvlNhEjI');
INSERT INTO public.audit_countersignatures VALUES (34, 'tjnDCWr70NAjuJzrfaIv-7C-1t6LMqzNg-5w1O6cYX7uFEyJ_-I');
INSERT INTO public.audit_countersignatures VALUES (35, 'tjnDCWr7KGtubavNuaOOfWdEVpqXpLyJ8Jwt7HspLvZK1PKYaPU');
INSERT INTO public.audit_countersignatures VALUES (36, 'tjnDCWr7FwvMdUX737EEPIN9KmkPPMeSAy5CqkioYBJEUyyY1UU');
INSERT INTO public.audit_countersignatures VALUES (37, 'tjnDCWr7BguybDpwExing-Q7AzLWPlOC4xPxiHOXjL1HM7PcQ1A');
INSERT INTO public.audit_countersignatures VALUES (38, 'tjnDCWr75HlqDKafFoTBsJIkJWt4dlyHkhtlNBqfm0DTd5lzGlo');
INSERT INTO public.audit_countersignatures VALUES (39, 'tjnDCWr7m0EyrMsTsTrKuNE0gdhi-8_ft12IAW2gYYVT1cGesZI');
INSERT INTO public.audit_ends VALUES (0, '', 40, 'tjnDCWr7ujOBtAfM0nfrJiCC7fr6cFmTyerqOgeg30UT7i0fKq8', 'tjnDCWr7v9J81gMGYDAaHeBE720aWsBUSv2VDbnLzkxtA0ztE8A');
INSERT INTO public.audit_events VALUES (1, 1798592385683, 'gateway', 'started', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"version":"0.1.0"}', 'm5yIV6wgBKcKC8xsX6BDKQ_Uy7qLB21h9eIjKW0p0jkDpQmp58Y');
INSERT INTO public.audit_events VALUES (2, 1798592385722, 'persona', 'saved', 'east', 'default', NULL, NULL, NULL, 'local:operator', NULL, NULL, '{"server":"http://proxy.test:8080","description":"","has_username":false,"has_password":false}', 'm5yIV6wg3r_7IwHBd6Fk5PKwus9pXGJxotIiPXBi5e95I8KNiFg');
INSERT INTO public.audit_events VALUES (3, 1798592385726, 'call', 'ok', 'personas.set', 'default', NULL, NULL, NULL, 'local:operator', NULL, NULL, '{"millis":4,"persona":"east"}', 'm5yIV6wgD8C-aXW1v1Uo9aPaIltppqOJd-McHd44apkzcgYxiJE');
INSERT INTO public.audit_events VALUES (4, 1798592385729, 'call', 'started', 'browser_create_session', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"effect":"moves","commands":[{"command":"navigate","params":{"url":"http://127.0.0.1:44915/"}}]}', 'm5yIV6wgFetesiE6CyoKj-S9KJ3mtXT_2gNl4Q5oiChEJpPSUB4');
INSERT INTO public.audit_events VALUES (5, 1798592385743, 'session', 'opened', NULL, 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wg74Bcx32nQ_WmK35Z3atLv4s6U24QrwsJhmdVB6SoNAU');
INSERT INTO public.audit_events VALUES (6, 1798592385884, 'call', 'ok', 'browser_create_session', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"effect":"moves","millis":156,"commands":[{"command":"navigate","params":{"url":"http://127.0.0.1:44915/"}}],"page":"http://127.0.0.1:44915/"}', 'm5yIV6wgDC2FIVpL5IrvxeZPdgffmXIHogb51sNziY4pkm3kX-s');
INSERT INTO public.audit_events VALUES (7, 1798592385888, 'call', 'started', 'browser_click', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"effect":"acts","commands":[{"command":"click","params":{"target":"button"}}]}', 'm5yIV6wgtvfQCLxBgPaYETf53cvD6U11dBlP0L0YX2-pbpdUSIU');
INSERT INTO public.audit_events VALUES (8, 1798592385796, 'egress', 'allowed', '127.0.0.1:44915', 'default', 'default', 's-e2024a3955db', NULL, NULL, NULL, NULL, '{"reason":"egress.allow[0] (host \"127.0.0.1\", ports [44915])"}', 'm5yIV6wgCSwxB7gDbRYlX9sjrjg0Qqsaz4c1I96r3e5a_J1bMZc');
INSERT INTO public.audit_events VALUES (9, 1798592386005, 'approval', 'pending', NULL, 'default', 'default', 's-e2024a3955db', 'a-56a2d0ad5dc8', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:44915","method":"POST","url":"http://127.0.0.1:44915/save"}', 'm5yIV6wgI1nZrCixw7zOnGZ8MthExk0btaWR620yLIKJyveMt4I');
INSERT INTO public.audit_events VALUES (10, 1798592386016, 'approval', 'approved', NULL, 'default', 'default', 's-e2024a3955db', 'a-56a2d0ad5dc8', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:44915","method":"POST","url":"http://127.0.0.1:44915/save","scope":"once","decided_by":"local:operator","comment":null}', 'm5yIV6wg4oq9D0wFrrR1iDg9fFOKmNiohE_0ccBXQhSaTD5UVRU');
INSERT INTO public.audit_events VALUES (11, 1798592386011, 'call', 'approval_required', 'browser_click', 'default', 'default', 's-e2024a3955db', 'a-56a2d0ad5dc8', 'local:operator', NULL, NULL, '{"effect":"acts","millis":123,"commands":[{"command":"click","params":{"target":"button"}}],"page":"http://127.0.0.1:44915/"}', 'm5yIV6wgEQGedF1h8UUOWm4cxMv2rl-zUTdWSAnN0Gy4WyqrRzQ');
INSERT INTO public.audit_events VALUES (12, 1798592386020, 'call', 'ok', 'approvals.approve', 'default', 'default', 's-e2024a3955db', 'a-56a2d0ad5dc8', 'local:operator', NULL, NULL, '{"millis":7}', 'm5yIV6wguKzc9mEYEIS42rqJyBgipOc1fEMpCKud_y5w0vXHpyA');
INSERT INTO public.audit_events VALUES (13, 1798592386023, 'approval', 'executed', NULL, 'default', 'default', 's-e2024a3955db', 'a-56a2d0ad5dc8', 'local:operator', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:44915","method":"POST","url":"http://127.0.0.1:44915/save"}', 'm5yIV6wg5nPacZNVreLiRBYf9r4TOOC3hY6zgLCcQ1ciG-TtA7s');
INSERT INTO public.audit_events VALUES (14, 1798592386079, 'write', 'sent', 'POST', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"url":"http://127.0.0.1:44915/save","reason":"it was approved","count":1,"outcome":{"state":"sent","status":204,"failure":null}}', 'm5yIV6wgJMGdWFz3B_NM-2gPkR4HOD6q_xCxd_OIRzzlhjc4PMg');
INSERT INTO public.audit_events VALUES (15, 1798592386085, 'call', 'ok', 'approvals.execute', 'default', 'default', 's-e2024a3955db', 'a-56a2d0ad5dc8', 'local:operator', NULL, NULL, '{"millis":62,"page":"http://127.0.0.1:44915/"}', 'm5yIV6wgnz73sGWhVht6iIXkYljmfluvMwNE9fYxNyIDle15O8U');
INSERT INTO public.audit_events VALUES (16, 1798592386131, 'call', 'ok', 'browser_take_screenshot', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"effect":"reads","millis":43,"commands":[{"command":"screenshot","params":{"save":true}}],"page":"http://127.0.0.1:44915/"}', 'm5yIV6wgpP4BovT_djqoLUJ8Q9frpM7z69Epqs-V-dzLt4g1hD8');
INSERT INTO public.audit_events VALUES (17, 1798592386253, 'profile', 'saved', 'shop', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wgj6B6VFtEv9PmZR7oz2dopV9ti6Y5GAV4E5_0O-nM_zs');
INSERT INTO public.audit_events VALUES (18, 1798592386258, 'call', 'ok', 'browser_save_auth_profile', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"millis":124,"profile":"shop"}', 'm5yIV6wg8mhyGFlANb7aJaHHQ9Fz9htU1TTWrs9YWIYNkpxkATE');
INSERT INTO public.audit_events VALUES (19, 1798592386390, 'session', 'saved', NULL, 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wgXlkUwNpZ800L_DvnMNK6-vHyEVA85HSNwpFELDNE0sk');
INSERT INTO public.audit_events VALUES (20, 1798592386401, 'share', 'created', NULL, 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"share_id":"ea03353fc3394cd099b5355c17d7e104","expires_at":"2026-12-30T01:59:46.401Z"}', 'm5yIV6wgOKpoy_732ViLV6g5xJxvBUVJjPZ_toeoOYywabIhyow');
INSERT INTO public.audit_events VALUES (21, 1798592386409, 'job', 'queued', NULL, 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"job_id":"3df5209f644d47dc98a461784f620ecf","schedule_id":null}', 'm5yIV6wgmTkwImRFLPvfG1LOH3dZPHmX0stqgN5eM4APb2oF3bU');
INSERT INTO public.audit_events VALUES (22, 1798592386397, 'call', 'ok', 'browser_save_auth_state', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"millis":136,"name":"cart"}', 'm5yIV6wgIHmTQNHKtDVyTLP1R9rO9kVB3YCYh9b7zY61nnfUBFI');
INSERT INTO public.audit_events VALUES (23, 1798592386404, 'call', 'ok', 'shares.create', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"millis":4}', 'm5yIV6wgCFJJw8b8Ln_qYGeGvGp-fd_ATDxmsve--9gfhaET60Q');
INSERT INTO public.audit_events VALUES (24, 1798592386421, 'job', 'running', NULL, 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"job_id":"3df5209f644d47dc98a461784f620ecf","schedule_id":null}', 'm5yIV6wg5X6oevYmrw00FlrJPDLkRwxYfNJ57LuL2tlCieamdGg');
INSERT INTO public.audit_events VALUES (25, 1798592386411, 'call', 'ok', 'jobs.queue', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"millis":4}', 'm5yIV6wg__Fw_sjIrESKnQEAa4tHnU3g8vSACYmE6V5VQgvKGrA');
INSERT INTO public.audit_events VALUES (26, 1798592386417, 'call', 'ok', 'jobs.get', 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"millis":2}', 'm5yIV6wgH0tnzAiBayLdla1xC-y1vDyjvCxto5CeCDbLcuB8MJc');
INSERT INTO public.audit_events VALUES (27, 1798592386425, 'call', 'started', 'agent.start', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"model":"openai gpt-5.4-mini"}', 'm5yIV6wgLOeUWZgfCi4Ia6JMPqE0mZsgf_MYYihLFg7GnaARKgk');
INSERT INTO public.audit_events VALUES (28, 1798592386427, 'call', 'ok', 'agent.start', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"millis":2,"model":"openai gpt-5.4-mini"}', 'm5yIV6wgf9zJpcIH8lwi4BGoRnTSN5C-6Hu4SksPt4gOPHY-3qc');
INSERT INTO public.audit_events VALUES (29, 1798592386428, 'call', 'started', 'agent.step', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"model":"openai gpt-5.4-mini"}', 'm5yIV6wg5ObCDlGhwboNgL0sMMu56VQPof_8z_Mp24e4JSOHOuM');
INSERT INTO public.audit_events VALUES (30, 1798592386430, 'call', 'ok', 'agent.step', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"millis":2,"model":"openai gpt-5.4-mini"}', 'm5yIV6wglAjUQwqXnt-gAsZC9JG8bch5bSYnvDJhL-IyBuvJ6zw');
INSERT INTO public.audit_events VALUES (31, 1798592386433, 'call', 'ok', 'browser_get_session', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"millis":3}', 'm5yIV6wgSJysg4N6QLWhZuUuF5rx0EtxiZ62KC4N-z6os2axMMA');
INSERT INTO public.audit_events VALUES (32, 1798592386439, 'call', 'ok', 'browser_snapshot', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"effect":"reads","millis":5,"commands":[{"command":"snapshot","params":{}}],"page":"http://127.0.0.1:44915/"}', 'm5yIV6wgCRGqeldGXbo-cERjDiT4cY2EGpaJeIgZ1r5G8PSDn24');
INSERT INTO public.audit_events VALUES (33, 1798592386470, 'job', 'failed', NULL, 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"job_id":"3df5209f644d47dc98a461784f620ecf","schedule_id":null}', 'm5yIV6wg3dMpDVE212vzKbbxeRqW_z5OfAowPZ8T17OzU1FuaZs');
INSERT INTO public.audit_events VALUES (34, 1798592386525, 'schedule', 'created', NULL, 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"schedule_id":"acb7fd76364b4adda41f70cc40bc4648"}', 'm5yIV6wgd4FoyzVXwVseX5xVElVn5jKOIrOj1W6c4cGbPfSI23c');
INSERT INTO public.audit_events VALUES (35, 1798592386529, 'call', 'ok', 'crons.create', 'default', 'default', NULL, NULL, 'local:operator', NULL, NULL, '{"millis":6}', 'm5yIV6wgmxuilKpK8Qw7iFHVLjSQl8bnss81wPdYXOvBm8zFdW4');
INSERT INTO public.audit_events VALUES (36, 1798592386531, 'call', 'started', 'browser_close', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{}', 'm5yIV6wgcixRKt2Uu34MOk_Bb5rsOo6xUMEenlShUoaVu0lz3PY');
INSERT INTO public.audit_events VALUES (37, 1798592386579, 'session', 'closed', NULL, 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"reason":"a caller closed it"}', 'm5yIV6wg1cF2qFb4Qs4JbXhmQ9DAcXL_GUqJrbwCE4otFkfUSFA');
INSERT INTO public.audit_events VALUES (38, 1798592386584, 'call', 'ok', 'browser_close', 'default', 'default', 's-e2024a3955db', NULL, 'local:operator', NULL, NULL, '{"millis":53}', 'm5yIV6wgrphK4tZuAe9iU31czc9y_2omvxlTzhPOJd2i4ITBFkU');
INSERT INTO public.audit_events VALUES (39, 1798592386048, 'egress', 'allowed', '127.0.0.1:44915', 'default', 'default', 's-e2024a3955db', NULL, NULL, NULL, NULL, '{"reason":"egress.allow[0] (host \"127.0.0.1\", ports [44915])","count":1}', 'm5yIV6wgXFVadOkCJw40tgKZYA6ST6q17Wcke371ypJ2-ACFWgY');
INSERT INTO public.audit_events VALUES (40, 1798592386817, 'keys', 'rotated', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"records":14,"files":1,"events":39,"left":0}', 'tjnDCWr7ujOBtAfM0nfrJiCC7fr6cFmTyerqOgeg30UT7i0fKq8');
INSERT INTO public.jobs VALUES ('3df5209f644d47dc98a461784f620ecf', 'default', 'default', 's-e2024a3955db', NULL, 'failed', NULL, false, 'dbf152c0cde64b57bd1a384cf46e39ad', 2, 1798592386473, 1798592386407, 1798592386470, '\xb639c3096afb6f4fb7827c514d33f1bc5b228cff03312eb25046fd9a6b1645c19910d87484878799d775ca5208c40d04265909ac1621ee7d8b234e4520804e28899eb07f30002924a2bc2e8de4930d7b64f09696f53b532f217c28ae194308b5be12afde6d75e9678b422a6038f2101f3bbf0df6211256450284ab8a19678af55e91fbb19ae7a9b7972f78c4f41d8f40f598733583b59680e609f4e3a8510991dc3c853d35921fb02fb43c2e6d519f003e57fe8ca640dd632ea7cf5a9d3bd08f832208ddd2580215d1056e00f7910949311e270fbaa7234007b73a4bc28f74c82a8738da087d92e32750f06866615bea533b5c55e734e0c852f6ac2de0d4ce513f51e93077842064f59f773ee401a91d833faa713e9e916b25b701c60e93325129360246e2aa64aabf28eaa7cf387d8d9e8cacfd615c3c56175db564292bf71bb12ec8bed02a7bc6e32121c68803cf915a5fa3c8c1d092735ebded8f7fe0acdbb2069bcb75169584a37d3c2a0944e1c17d082a67adadcdbdf6e10ed7939137ac1cb346fe106fc43907ed0f468fd5bf9b6ff288b5013f77d2df9e0ae92ece5a7d09206445a7ca368d76c8adcba792426f00eb3509bb2738846536d611042fd023599e4ae16cbb96bdf3de058f4299d9e743de1aaa9169d83f6e9c3a576f3cbe0cadbf107cdf08412fe91655d9268bd39c64e472a822b5e16cdc2c091bf31ba60e1d5e293f08577c6bb41c8157af1e8a9329272bdd852e454837ccb5704b5ee6b7a7ad3b955df51b4a6aa0b01e814d3d7c529d07bc83cab7817552cc0e1a980a555476ff7519d2bc5a813314202a764e6a3402bae52d1c6f8ff7cad8d73a544bcf6c0ef2891033baaebb82f097475b859a0b43575e64b281591ca1d2c46d2e5c0b00226c23bc1518efcbbe7655d525c08f23a7eda2fd61104badbe5041bfb32c7d2905846f54c218d5634a38ca5a2ab62814e631e7328fd2', '\xb639c3096afb1cf051d221d7a58e817ecd2c7335d3f402d531c390bb47953aa466bbde28ddc0fdc4b8d091967e47b009b4522c6170a09c0ffd036cd89886693ff9e122f45f831f5814cf12becd90595f4601b827d7eec59db2eb38dfbefb2b610c4d390cd99157575e540ac940c3313e705646c0dbd811737a4055ccf320a7284f1c351d7dab3d507be1e86cef74c9d0c69a3e3f1041a47741c2abadf0706921cba7311f1ac536ed937228a4cc9b6b869263291ed07d1b724d37fbd7d8a2400b978599ac3b95ce644e6bf384f7bc774fd21fbeaacc327b5857b2f0459c1f14f0a047dc73e854c6472ffdb39ce347dfca98a71e914c62e00d26631fd45e1a36ec080ea0e3cdfdddc87243f6313bc0f8e1efa7eda00e94556c1af49dedd0201c64056fac2d4d348a5980dcc3802f44088e60baf8dfdb998927ea4cdda133d90c00c6516bbf87704ffd20bc1e3d08538d547fab9bb3ee09108d751e809c8ef7bbee4aa8be70ba2eab6de8630376b0552475cfc0131192e8c4b93169d4836675da32dfc7188cefabb933f07652c1f0477e958d0462c77f36727aa5b0dc6b677e6101c6ddd81f6a24fb551051522d0edbc574e3e4725fd9ef3c235e9222ebc322d96b610a27f930acd83ba89467138e1b465a6005af0ecff84f88aaba0598d1cedd246ab00e8fc3e22f9b9ce80a162322f5bbae6e3430414f52f8494fef40a7c26802ada08ec4c22918f3f6f0f4322fddb642d69f2aa1866d52a814956b726ec4ec7e57ffc6a6e383d3372634fb0101e01a064c5091357a94748cab8dbbc8b8d7403fd7fb8e12a8ddd48621c88e302bea57fd8a6da5479ce26a4a5112a0b556589121647702203fe3cf8a2e250a749ecd23504c96205b243a7842dbdf51478123fd059ec09e8f4be989b50cbfedd5bc12604e2d2e76d3c221dc59a3469c5fb5e5de0b386cef267417a87910ff8583988bfb0fe86f7837077c3a10aae499f563ed6b356dc5b300cb615f35de802c217e153d6034c4411b90a7e8ec877f82d4cf442d38830c70389b676b4738e137ce4816f8068a59b68fea35ed1925079ae0f4b0af220c12e724dc1dd3ecf5fc6346c44b354bfb81ce86e790cc5b3a68b53bc8c0d5a440700548cdc10c8ec1926164ab4aee73f23cc78f80594cd47ecd80398e95ba5d36ca1553e5b738a0305e1f4dd81225c4985de2bb8c01f569986d89e93be15ddb5b8f1545c3beb6e67cbed8c4266badf3d82c9a0a48100fe27a30b42e956c5cb537f1710100151bdfd6535f75a60c115326f14b3d70a8194f43ada4df2b5031845ea1185c8c2a38d24f419f90c0a679d33a046e7cf4bd3ae02105fd22fe50834ba7d149d75cf8b3a1d5c06ded3a4e8b8199f3ab708f86536dd15766a5e85897a1f8bdad2d96914404d37bb9baf3874aef990aafa30304d1a51e2e95a3cc711ec2eb9d78f7467f661574b6e2384180639a9503b8f80e29500d94b45e3845cc10ca3021c4d5bb31b7b8d0b1e201371a4db9dd1fb2d2d82c7115a35bb1a1d9c11a3c00b60f9d1c1adc9cf67eb267b2a7b009ae8811060db145ed21b4fc658832f23602a92f7ab582fcee62a927c424cb7a340ddf873fffdfa0c7b00bca213b753f0732742e240eff0b0acec5a3c87cde6ff558d40fa5a3ed8132ea20c43af115e712a995e7921a9435f888fc16c85a7a0609d5a4bd6054da98242a0c4c611f6eea10b4a7e73c1cf380e4444179ef14bb6035dc276a96f6da91eaf7d059f6854b21559b', 'local:operator');
INSERT INTO public.reports VALUES ('cleanup', '{"ran_at":"2026-12-30T00:59:45.715Z","removed":{"artifacts":0,"uploads":0,"approvals":0,"sessions":0,"events":0},"audit_flaw":null}');
INSERT INTO public.schedules VALUES ('acb7fd76364b4adda41f70cc40bc4648', 'default', 'default', 1798772400000, 0, 1, 1798592386525, '\xb639c3096afb5ce4cfb9fd18eb4e6dca4c2cc9773b74badfcd0015d982ad210ef996206b9a13cf051f278374e9463e3096d48a75b4b397669858662a2b1b29051188b3e10d92710c50dbbe1092a85656a1682d7423a29a604add1ef31b44b11ccd7b73416179639da90da93248fd43ab17bb7ba3fe090e23c9dc98d39f5dd96edd9e9aed88a842affc7f2320df734cbf40d0fcb79fe8cb9ede790c85a3c50dbc4a6f79132b128abbce85edb5933abae02076fa0f95b68879d62b39e0d9ef6ab47ba29efb7330d92fb1df5dd373e0dc9b60ab7907d2818c7ab6ede61b7ef9ce2c98357bc4a3e8c60abc4084ed2a616d2c48b98036c1e7e9c3b6e9daf59e03f4cee47e7336c64e94cd5fd1d08b298f711f814c9107b719e0cdcc2c2f9811bbdb2481c1c691b7a57964659d73d75d815081696849ac5e21cd30281b1d590b43c1795261ad544d75553b16eaca241beb84a19427e3390cc538a2237188adcd3e3abfbe52adb523d88e44eada36b1b0d83d4c8aa09e3dad87a726971aa56860cc48c84187d31f4ca8c428ce70fa96ed4d7bdbbedbb93e95ff5f0f5d4d83a8acdfc20a20061beb56b26359c40cdf6ecad404562485f0b56aaf5213e4560f09360aa6a48f45692d398a4b7b31b14b5c93f2bf8b115fa915a229efd97454d0464057ca8e6c03d516861d2d508d55ca7e32e723318eb1d72a713650211f4c5971c2caf8d85caa23dc0e6021f3eb001537576aa5a5d2fdb5b17f1a20d6d2588d8bb498e789d3efe480bfa42d0afde6cdf9136de6c83e0bd1bdd94f9465b56141ef', 1798592386525);
INSERT INTO public.sessions VALUES ('s-e2024a3955db', 1798592385732, 'default', 'default', 'sample', 1798595985732, 'dbf152c0cde64b57bd1a384cf46e39ad', 'closed', 'a caller closed it', 1798592386579, 'local:operator');
INSERT INTO public.shares VALUES ('ea03353fc3394cd099b5355c17d7e104', 'default', 'default', 's-e2024a3955db', 1798592385732, 'local:operator', 1798592386401, 1798595986401, NULL);
INSERT INTO public.steps VALUES ('default', 's-e2024a3955db', 1798592385732, 2, '9216204e-9be2-4566-96b5-32fb2f3c5116', 2, 1798592386006, 4017, '\xb639c3096afbc1cbc43b3f1486b14ccd76afeca2937b29516b2122f028e2604b5ef0e0be91c096794820cd685d325086d5e3ed0bf425179a567b9b83c22e2ed15d558e04f7545c6201a5a94a06180cb267bc72df9f072ebc80b077a81c8535a436fc641f14e556a80571a70181ecc1d7f322c843b2de2a95eeff707d239e7036ab030a2bdceb77796d583b4fe75d2d1a9be6f217afa448a259afdc87f0588897f2749480234aea0036259f28987241e63e95064ba95b26e4c9225f4de8e712f82048f1bf6aa0c02b83c390ed86f4dead977b722a1fe526d5fd441c6194737724feadf25f625ce981066f4cf1508f3db438cfcc71c04c3fa221ffcd14215a6ed78f0240be846ccbd2e63a2342536466783618990af471e732850fc37b5ca4a1a2b6f908e8f4e0bf30d15288a18bf66d3d77d4edd5ed1081f31ed086fd193eaf1a27453232e18111488dc79489b000872a576757152563d046d368ef99597e78da28e89705400a4c186c5b82ff116e9d7d5f2a14f419bf7ec26eaf8bf06ff5b1b5b25147a6746cbdff087e2c3872aac7d9096f79af6025f000691907cd438c781817be8b0af98393f220d3162e336900b6194ab51b81134a24e1d6be847b84bb6b3ab03cd77209b8e93a25be10906ddd927d18edbed7aeb91210990059b2712a19eb268b63dc732df00fe407b03d1f5de3477e707cfaec450299fec32e65351a4f8ffcddf0efe00c6f3df40362b80b74d94fcc72416108e08ffcdcf890e541e45242d580d991f3e8c63a2cc4e74e6f57647a1dbe32de9a6de3861fa9ad6654dfa1647cef2b73800108214ab7e6320dfe410bd438d525748ffeb5040b1a097b5e77b8f9d7d73f4bce10fe80c865cfd46dfac7be2985a47487b93782bbd8dd480b9901c9f0eec5cc782a16754655a6c24fd6', '\xb639c3096afba38e7d6874136620726b0bff16d9fd9e510c68a437c10def8cd8c7e0f2e67ce1475bc941f8684139932026acc1bfcd9bd7ce2e7c3f617594816d7ea3742bdf257d4d701d46ca5a217b3cfb15096c2c51b98834dbba48a3f9aba84f801d4f17129d82fa780358dc18a3f086503cea5963ba386f21936a143d356668b159691a7207ef65869fbaeae6c059235e75f59fb0255e59cf307e8c871f65d636355817affc974f8a83c947f3fff46780dfabd1859688989e3b3d49c64e766bc1e1faf0840c6c442582a9b695e6b48e6a57683e1fb70fd99531df373f6444979c67e5ff5016a0139ab371e4b1a5e05598f0b5efa0f2d8c5b50eab988de2dcda62b234d6b087d10922e0534b42318428a59196c16d49b11ade1e0579cd6cfac71037ef98f3dd6496927d4109f615ef2aa56de46c27c940daa8bb0808e1fac43c0b8cf8ff5d27fbfc6d3e4f3fd850ed1d636e0a34b0ed5e9f5837aba1b68c126779b5606e61fdac655f30f0b4cca93e58203afacd5581d7b32feddac55b4cab967ef1749cb13d4c36169ccfdc0b986feb5a6f556195a44d182cf885901227bc004bafa3f66980b4a401d50456b9123e42fe27f27f73d45d1cdf4c7642f7bdacc7cb7419b12171ad9361a46d937a86c5861ecbc5ae774c624857e2710425e9be39ffccbe7d44399e8fd7618da8a84a33dfe650d6e26ee76a0cc696ce850e479a39e367ad91e9471560100cdfc8a78c909f199b231e4229ef0c311712ea0d29b3d7fb4c89e3ddbadbad26ed7a1532b8fa9306f2dea8c5ef95f321176d9a7091f5578cf2c890fba152eafa39373810744f6b854badda8c39fb97c0578698cfc1abe773f02d851df5799167972ea20771677ad92fc6da91e634ca5b32984d1c387dfd49237fb94ac2f15daf214577c8c76a4d1042099874876961459fa0c013147a61745cfb01d64ff0f3fe421c23b4dcabc051259aad1898c685e6afeb0f33ae2d89ff5c7404ddab0ab0cd1b325af5a3f041e575859e289361b0b10f0fc4d73226cb0ad77c38c80b474cff473e0dd46b3b44a297d7fb6841af34ce45a87c27c4a4bae81d1465d35efb6411b1a93315e70ed4c5254711ec287ef30a5f03a309bdbdf6d19de6da735389cd7950651ecd80e6a3a29927406fefa52941dd4a7548e14b7180aee9547862b3dd33ba4801f0447f46db46b82c59f375d174b73380a76e78ec980a6f20253f3e57dcf9ee6cc819fd96fbf1768ec937caa6a1b34d13cefdea7e6905c05f109ca151ce957f36aa1d563e12d24f3519dff08a6e75730c8db8577bb2d93b2cdefe2bd1c5ad96e98f5debb3da45227e4c63634dd924040f8c8132f942336bf1c4a728436df2a4e85ccd6f26de0e4e62f2d2757170928e50511ec33ef6b0d0538316760fbddb152ff5cee34cfcc780040024cee4762debd9b6d049db3262af8c700b813b7a73a027f2887120d72ae52788f04e9990078623a47c7870cbf5da5bce62cc70deb62bdec1a940bcb3f8e3a544a4d2261b8e68b581935edf22dedfa3c9a95c3ec023b07a686b4c12c239c17aab88ea5bf3f22be2d3329812a812d6091af33e913014fcfd6dd98b041041985c2d626614ab9428339a446ea051e11b7ed1b1b0fb9774d17e77a12b085db8164025e86cb6e49cdecc92b032c4ef0fed95c8b509a618c12356ee71d12e4d0da042d3a60659b8c44010ddf7b8409837aba2c84994928983c8125f546889cf587448a8d9b2e842e9c8fb2524325e71ead17284b3a6ce55a1c8b9d57cb2cd2d94cb0bee61647b4091a1a422300629d75ac9f331adc1f8bddb9bbb6961781c3c3b714cc9391efc7045b4be4f99f288c9eae38aff945740fbda874c37a84e5eaf54171d9079258449823477b075c4d39d7d0102e54d4d9bf8e9458a0199631d4187b521584fe9cb61541c3127e3646237e7a1aa72470821850f33518edeac1dba8b341f7757510bee5c85814669cfeb6f42683e7fd6e332fc296cfae8ab1a97bce5b5154d7aba7d772be4574dbc6886874c66c1723f4f95077f991da90ce6e7625761af332290c823fcfe132900eab7570057be277ac4c02fe1eb8a12870a98b467db2fa62d25f2005bc6efd9340bd7946ea4ce95a7551b3c91f986ce57924d8f121f6d4eb5d8bd7861b42f72b4bcf9a6dadffaa4764040a4c3f00e24442da7ca857b73e14eb43c042fe4f498c78f74640066586a34a8bc06d642e16a92bac3028698bef0882ca1fd76518fbb10d26d72d931a6dda9c37ae0d9ce4d37128e55a89da87dcf8a118c77addbebdca8d379f80e7b98cf02f3c67bade5d1607710aa0437172f047eaeb69aca7da564c8379dd26de6f87af2aa6374fef0e2d0093246c0d19c11f21fbbf8b29e33918eb67ab9b14449345f12b3c033cfcc1923bb23777ce62b1665b74a732bd2f668', '\xb639c3096afb3ba0c1eeb16da2feca6d46fd0b8fe83d6a6d1c28a9156444f4c6ad94ca2aafd6232816f22ba146d1eeeed914da48f15d01ce2d7211d89a5cb37578aade16e71f35d4ca5f7e50293dbc70288a96b1c72b2e7b91f34cb59f8f2f88b2b1b4ccead1f3ec29b1dd240e22fe7024905d06f26ac4a05d0a6b22ddd9ebe584f71c6d6db23cee051ac44cc88f6d58c8466f4eb1d7aab23ac8ce37b740b472ff02bcd95d236e727a753e9f9f29837303a93ba9383521b9330d1c3d12490a8120074ef5e9445431fca902967fbe6429125c0fc62fa27b206cc0dc872a36d09632a5982e7250f5df0d39b65e9aca99a14e67b34bdc528bdde83738853abbd07908d49d29e665055718197161c29715f908d2c2482ee7f5c88ff8be9676a29ae09bb7c92dabf4a9e06ceb34e0153645534bcc81c0c1e7c6b612548ebd1f28fc5551d0a81838a89343bc722d4d628ab80ec3f3000eb13e34d77b2af8f91fac4f3c34b668980aaf249188140adfaeb428c41205ee889344b0c5108d62daa50c0d9b3317969e811d6c294c5d8afe9a86c07ba49e57c41e519dc75ee0d787ad88cd2546a5449b82d2e1643c09131eeaf87f188241264fe3fd401f0381ebe9d301e8a2be4324844beb70dc383bd61a9ce1771fd9a03f24f9360e1c2abff7735a49ea2de04f71f53004f682d49c5a859c3c35dcb2c94162efdb177a65ef12d0f8be4bfd94f5befad3a17d037c9ef63379b1903f4b9ab61bd2b5135d29e9f446140baac86ab43d77a56f08162f3d6103c883ad67ee39f414e121059284a1e65d86e4ad4ee6ed761cc41c75f2be9c22f63ceed33ae62004dfff52ef541df05791d8f4879c12a60c6b345ed0bdd6b32f69eafab9243439e7860fc3ab2b38d122e5567182950e0f166767e89752dfffd0f71eddf07f762de403525951e76d5bf4dd539517693e7811085e4d8a5eb45d8d35864ce2e713d279df7df68d9f364926217c4b656ff18b764c98944c0fe8620eb2391641d1175f4d01e0cfe63143fa62ca013f449eabff80400baf6664a715bd0aeef2bd725f78bd091c07486d39de119b5ab82143ab2a75308f690e232a858ccbc9b5e33bda5b58a5fd0add71990aa8328e1b2c343cbd7298cf6e4735c399dd9d00f61e42c2dadb2a72a0db62b33e581b07bdd7e8bf33ac0877765270eb0684d031133205ac8f7451d1bee32444ffcfded920a312675ab56dc548997631a14b2cce8b9603a19c2472cce7d654d486ef803fe4478db778a55450b4fb9f6e534f3274daccee4ad4a1ac1302588c1ca0ca551f552859ef257df7d931cda3d32de82fde6c74b622efcef36630830611399ce5d9222e0242342a4271738ff717d9a8bf390c2e2b6eb00877ff476c022e4056058b3bbb38f1251d1671049452f0038ac3092b07449d5003270b2b48c6914226c7c1088762e49e2b1ec807c4f94c728b8a6d8a820575238b33ecb7decc292597ac3b93c6d7933c26cdca46d823caa599d2a140eaa73731a46c392d83c856a996d5412e7aa3471ff537c951e561b2cbc1908e9abbfc3c84f6582c845371e705b76fced912688cc492ae98291a8e98541507ddb3d70f0f4436f00d6de5400269e774a0587b29933ecb3bcd6074dbb5081379501cd32baa0d62f6db5b3032a62610f639611446f05f378dedc0d05f7513ebefc8969eca4eee49c81001b4641cd98a8a5cbf311ac818b2a6807a27aaa4e736d3fbd16462d1bd01781a9ccc5e2343e2851780a9ba756da65ad367d8e6d5561f0acf4c777a988fb562a9e3364460c423406066a28e6a5d62cf73ad9fc2d3bdc51a94d0931651045a0c80a851972be6985304d058a2f6bcc0e5925a0da9370ed228d36678b062d3906e2cf5847d419ddcc46e233d7419083a5ac8907086fa7eac56cd258a7ebb04d5aebf96017da2c9c05dc81f94015092f65b451725db69814bdddd88e669696b0a3f74e06c245d380d050495a490496c32f3e5c08845590ca6d83f8786e1c404fcf57e204df4dd481fd5ef5e09a323854d360a5d978a6f4793ef01127edadfce245baea9f6274b3b5a3521718517d5aa4e3680e7d24e996cab536dc6b4eaa4eddef40d681dddd48997bcfd8e54a4a362509f51ac5a05bdbd1493c8fb12a3c3c160b7a26fde785ef7b100aaaafa384ec8cf663981137002286773043d3e0fddfad323cee1620741d7cf743808ea06edfb08fe5923b7f12a2a0cd5693400e42f4d042abab2cd25899593b67863158f969f147ba2a5ebfaf96ed8e8ad28a497fa861813b8bc33cbc7ee4a9bb3ea8a5fba2fee7d0c3c66c06a4542ef1f37fc7f3e55bb7b0b7ae2d4c7ebe451b49b0d0dcfc54755dc4dc5e0553f69b698471e8e7bddc9c6283fd635074769583ada053ac0565eefd003ba5326b18f336308d759725dca6b7e76ff0d740ba7dfdd620229789917ad5a37e5afaf64');
INSERT INTO public.steps VALUES ('default', 's-e2024a3955db', 1798592385732, 3, '9216204e-9be2-4566-96b5-32fb2f3c5116', 3, 1798592386083, 3781, '\xb639c3096afb72d64486455fb7d17d412f88a3e9335a21d1665caf0971fc55294057333410551c2c73c4b364ff8fae08b3dba08c8d9f7b192bc8345b2ab7390f8ec2fd9a1fab5e41a9f56c0822d214296326ba4bf33a31db1779aaf8a7bb26d09be8741d2c1b0adaf4cf3a59274ce622a0dc95f9d85de76164248b0cfd9391009b06bbbb786edbb3e2086f8b64cb85d4db991174754643cbd5c97ba0b2781b7ca8eba946c0b62d031e046f73b25b5d0de1a4ae3bbd2ab65052f9b55e3c6f524959935f2b8a9294861450093f0889faa7ff2b202b7b474b6cc3e9029a5d7b1188a6885a590fc99855d0457e5a78f19a856d7b022a6a8d36784b831fc5045b9e6fa20ea8b9629fcb2627b33bfff3bf88d1ed42e90fb255def0ea5f7bb6402bb4199a3c3ef731ce403a7c0ffde927c5e8a8af13fb3fd2c2d6492267c32dd1302c4a8a44100fcf7d69296cb74fefd2907fe389c643e7c2c9cca46eb4e1da1d176b01395225280c2a5f0a8ae687d40c4c7ad484643e6d8eec1164b1a77981ede111a220e02e3d0bdf1ce36a0aed667f37fec7ed8debaeb46e0d', '\xb639c3096afb3c169f098eafc8a9e2deff25c52f78019a5b2c6081302ed18b361aa5d2dc47bd8dcbb97422810232c3a33248522c3e58603be5b04269b855af848df8fb0053149e0e606eab29ebfc979a764dbe98e64faa3c907737f6569d1fd9b3170290fbaf74842cf62f35fcf3c2f53f801b3a4f37f6cdb699dff2a7a54706fdd731b59b6e3acd04fc1802fcc3e124106f0ee0161ac9b7d75b63d0db065ec7595798b74f6e7229892e576cf32e67fd6914b73e4086073f207dbf6e8e1bcbc1c99eaef1124050c590ed9459b0e7edbf56aa1cc9f6a15d08df38c2c6f523e9d2930c6446e8ee03ae356606e410665c95191a556830e00a7fa37b7c792a52ec9fbe5d8192156995bbe075ef8947a116d7586dcee93af487b2e283759d0bfccfebfa5c83c38b7584e6aa22968f66715daf5ab2aa55f86cc248dc3f89366333b7301aa8dee4386d1691f5beac6e2df3c9feb608ed1d03af983f5214be2560ddf162afbadfea0d5cf6c13bab7d776e24b006acdc6a22d5317509d0e788a811b2c0b6ff97b633cb596de09967b41c43cd5c2c5ee3ac8e477fe0dfe68dec210e905bc8e6ef1f88ace7f02053b9158c4a40bb997a1f81b2172b6e8401c248d84b6f03620aa51f4b05b30c7b077a51879e7c64a7ba2e7f5bc4bdbe9b0970d21b6eef5d5bde82efa1293c4cbd501c3a3efcdf312945396fc3444d6ee59198e0104d4a8889e3c63e6f15b38b15e57b8c5bb6269a4d7da78f7f95fe42fdfbed905e79b9cc07e2868e354218e859a5dba7c6f74a5ebd97d8574702ac14c1e96f617edfce6824c519f78638f0769a8b0b6402622874aa1fafebc3a39647f81e3d49730951949c39791fe9cd49d1861ba3dceee2a2b54978b5240ee2d558b430d48d55ceece51eabe18b61ebe46aa864fc34ed5430ffc3b997a08573c0a24190117fb36f7b35d30632243985e692e81d52f520f32230d63658ee370965a3ac1a3e77379862c38254d08a436c5e29a624efe912a99a2e095454f4a9a8924dc8a1bd010ca559d1b6ffba40d58d6bf51cc91636cf20a7ff1592c421544b8f1486092434f8f4a4ff5c5458aa5de89ccea2a086e12f2b975258268efb58613bebba0fb4af723578770b5adb172f32c837854db3536ebf5814d9eb87787b8794cabd87a93058da9ed9badb2ce8ab13a54cdf397240c15fca2882f623477f08db59272e4cf9d5c3bbd1c4be72ff4ba0651e6a56acf2eed8c6ca3641db79f4f52f2df0fcadb1bcea7c25fc8abe26e7958c44410a49a54e92e3f7d00f2e4f2a5c2b8a788efcf526e03ceec8cb725166d36e000f835fbbe4ca866b8cbd16fa8d461fdf06e124de96ac1460444d127e60d5718f28f596c971160e83c6ddb8b9c1cb91051c4498433ddcb77674fb65f3d2cb0f513996defeeb54242f379344740237a965db796f913d081ba01ac86cd176aba625fb7656fcd6baf359a2a39a4caa85738f3d66d0471db38c1be5a2083d6429e54b333ddf2df160de63dc300d95ef28061174ee7daf1ad6cb70232d970d901e91d984fd93e33da8f0915b325b00e41c63ee4eae8d3265ed2c73b03790c3e0c7b4ccdac3d650c12b792ddc7d4e4847bb4742a80c737ec330ee390e3590e38e61c9c09365e648d355e7a6cc44be8d7d8232e68337eee531689700e37bf7142fc6edb7289dbf1e6e023916e4a23d89f8f33f260472790dd13299818a8db179d23d750eb9c1ae169e8b893d39ed15331eb95f99514184711c71e3e8dfd4dca9855f7908b3280b6e53958a365fce6ae3d515a4af4aacecfaf4f3f7560b6b3288514139b00dba123be56fcd16f472d5625ea691c5bd041ec30ac81206d925339e72a36929256848f9530a82a43b34da14483155bd5d82e68d7b44ec9a08abd3154762e052d6b9fd23cac663ff0f674719ccbe4309c46529be670570b9f77600a27994d7be0d005cc8a0e29c5600baa636c881fa37141969e1616683ace6d5a9e60c9aa83842c242efdab2759f5d3c669ea884b118a32544671263256cd57619e6e9430476aa710b13c0a244c613f10ec5a9e9d8a45b8aa7c0ae26bdea9114499726e3d7def58a06696cea9e8ac20cc360d2c7c95d6c453248f494c32723cf0fd93758e96410af6e0b5c85367b86bc2b15f74f007c554625ec00fe67f1c55a6827d9dfb8ffc54eae1148d289391b942a9253dce27102a85e31bea6b9be49113e9f9e3d27074e694f09c87cb46a77c99a2a447e7497dbf947084168ff7d008ce1e9aa6bd8b51e2bb4fa30bf3bf80245968f1741456348fa5ecbd38164bf1bde3da855da3df2d8b3ec381d1d61a5712fba2dc612571ba35fecb6e0a569d9b8e024827e3a16cad6f360f3878fdc45221b2df82a5f01425df548ed0cb24fe71c468d7e57b53b279fdc4cab91466a6e395283090697ca6e6b9b35d53c7ecd9fa87af02ef921e660232e49', '\xb639c3096afb60d174b82c41fe6bc92d437ab843edb5e9191600c702e617702253fc77f2c979ebcd21c7b4a509fcfbcf1a88da0f080b96b36657799b615c322f9759640049808a9d06b102b477c1a1cff5ab2e923a5ca5624cd539589396939638364c0083502bcd90f8119ef1e7a3cbca3d5dc7b2603f0836f262205ef48d5d91ef0eae86bdced228a025b3466674c6ccdd87ba115602ff65f6b68352f9696c6cece2d01eefd56ee72e4a2aa8e411d80a487cb6e84fac294dbe684fbad47e8e5da81d50b3bfccaebe9fe126a19a82398e88100db1f6535dc268ac8d3d0d2a34d473b50e8c7e04836f171a316345a6c525ab754cbd4afcbdbf617a238c5c02b4f0f1af7617f3bd6973540dca70a3c0b1235d60ffae6bc90dd56623129f29e7d8785b1d59ea251138a9655ef6be3400cf4f4d5dbc617e96196df1b23851d0aba0c39e464560dbe3d876fe0c3c3584e2b512e3432e80b1536845ec84661de29a99b5b424dbdf80ba56fa2318977f9ec90a32a5c4807e417e204dfdccba276b4d04e7a41d7d886b3d18ecbc7eee841701a1fb01c9f77ae45964fe269318b104f1f49fe07a312117ffe4d257c8045d61e4d578f41cab857dca523d662160dc3f0d9258c1a97481a10455e130094b1732a5143b491248e8658dfffaefbb8911066bc1f86e6b078a585595a6f815bd37db65d6b1430457a8771b3bff7802a33b1d71941c72bc3315d64ffb0f362dc9e652013411c6a97d41bb1ba6a36a694f3a259170b3e02a487b7bdff65a0bea4938a3c5bb73f494b6023da24ae61e4d03eba5f60b9ea9c4fd1d9e482a18501200ae619dd702c4b293fc2c0ec5037fae4fe84af4c74d1714e342a47f520c5e4298ce49dbbd02ff926e15811604f87ff2c435d40ff171f44ba72135e03f7e23792382ecc55a18c283fa9c6e03820f087fbcc076e82fd46ac6ba49de2e616f1f6fc2370b606d45769089f95d83007a04a8978508a528eea908bf4ea26046a3e5fd1d0b44f33cec77ca1d74741540e1daa498dbea00355b7ac359c220c3fcbe5c57bcd38e815d667491bcdca1307526497bc4a17f09638590791828cea3ad472de4ecbf2a14b354db42bda6c1516b5c299d6ab446da5f52a7b1f1453b139ec46985804c5c81b296e0381832badb4e6e8488bc407e8588a6fd46a851944a62ba2dd6e79aa8d6751cee686f4a5e226bc7beb6b88f16554659b6242fb11873d2c2f94d53ede9e12facee8cd6fe4026e3296f17eaef3ab03cb16d116655631ec64391630d3dda12ed2bcb6957a1553e59b02786f8e3f620440bc374b1ce02e5dd19066408d1631e9e96cfe1c68627a341b6e65ee50d48144ba762ba3a5ab0ea14b26e0b35824ea819f648be9b74500934148577ac4506e3799b862507b848bbf887e85c25cbaba77a1b3b9a2b3cc7c16c0875086edd2d956c854c2872d3e516ba301b8fccfe208eeeed1ff694fc28a78a96a10340562304f8d19dc3a45f44ee1494f59514425aaa1cbb3615472408c688574d9a8ef8f0f53acacb8e0a8aa33988665b7d9c2f147e78d5ac9e13d9988addd5053ddbd69b8100470947ffd32b43d46e3836f5ed00700254f23046d72e1696ccba1bc6ec28215cee9b02dc426350d0f2860c5bcecbce128169b7f860986b2a7b89253dc5e5e23173ab76ee8cbdc1748c91fd99e02e258958c1780646f31efdee354f95efc5a5b4c5011df4fec52a1d2ab65b20e6c1799e05433184ea3f39ad1118f14697dc9e24dce8034111135a2ebb66bd6d4c6bcc65c364aa990c49beaabdf0aba1f6a48e10f4072ecf4a265ee0002cd4be1b7838e64bae6e9b00ecb4a74e70179834046171a8c1b9d2ff3c8b19f58d20ee30a6e278eb6d823224658ccdc7cf9e3a0744a26a97c57204e1d4b54cd318ed4ee51fa8952f38cb46ac731327a24e3a4bccae37c8b3c35479d9a6b95c258c6fe50775885b89dde3865723e29e3b66c6330335c85663d2de1e6f7f4025de1e4ab999157285451b18c4267ad540279e8d5f04ad18659f50bbd1cd69207b85d13f69f325ce320d0f384a54c802d98606ca4fa392f67b0d2e2a8db01c15d3dd1e28a60faf930224eaebad2a8c4b4e77fb28f17b3aec5e1ea58dc4fd82ff10fa4534f31156f9a798d745e179a5587f5c2005e7b2363130f5a8a2e4b78e9bb1b220710eaeae10ec48155f383bcb2255906334a9c33fbb0d6d92e66931f9eb9cecb62dfbcd40b7e87dd0d83c3befdaf0cbf7b6c68a08c83060abc5f67ef0deecce81d2e7c6bd16eb5e00026ddf32d4d936264c5d54e8687f8d799c89f6d1ac40ca5766ad8ef6babf4feddf3ed23fd38276cfae42a35675c495e882b72e422ec6d622189617f9ed2262c7bf4cb9a6940761204ca60dad1e22acc77a650194e6dfbcc15dc977e695e0e67787a182d203f5465d5c597d7e4c9379aebd44a5a9cb98a795');
INSERT INTO public.steps VALUES ('default', 's-e2024a3955db', 1798592385732, 1, '9216204e-9be2-4566-96b5-32fb2f3c5116', 1, 1798592385888, 3423, '\xb639c3096afb9d0580303fc4a755101508d8fef718427e7aac50126d3600fe03519848526531957cd55b755bef72ef6abd641b1efdcf9b7228aa3142e1da22de66adbbc83f0467d4c3697671cf78015def5f729dd8342b63648d0a5ff0beaf6a05109ce8a63827bcf67a8ec8d0aa093ed3c96b605ba63d52036dc3024919a89c3d22991e4b64fb2556cb5931a3ec50fc00abb1e4a3abef18d0e1f28f2ec5d0ed1b5405ff0196e45278fc59e82ee1b07000959392b3cf7822600b0fb9c944ce9a460dd72738849f94aa62ca3a4b888e6e2502139d47db86588c65e0ee7434dd72acb125740674235446b5d73f6fbe481be69084a23b97b32e061e2f70e0f53d95739794c03ca44f4f69f2340d4654bb04f61e85468685a1d01071e14d466be4a3cd1be3c93059910b0ad1b91d04d1d349c0d425925e7d3330d1a0025a486c2be829eccdc47f01f51d93c862b38b49857b67d3214c80634f4ccf013a7fb53e06f72f89d34b8b084a8b0da07b022062d9d09872179b88b35af99704db043e0e4a87d270892410c78fc02991c9de49bf6d44347023e762cef53f0315b8e7444b860c2ecee9e23f8c8f6e91f6f43c8e9fde3cb83239167fbdf8cb2097aa97d49209682fc2da5720dd8205da3fabdb857f6fa3ab202c456655dbb6e67e0c5ddd79cea1f1e81afc8da5f0ce53fdd32e3cc979544d5984a47f2a108496f1ae6995f4139966e5d89dfe35e253020a6f17fb564de2b8f4d25348cf331a4ab29200cb155977ba21b3935ec20a62d04cc6be06d7', '\xb639c3096afb3e00ebf75de83f164d487092fab294d86d24706467b82363075d56f3726909125821ea29e3bd54fb9d93148f1f8439a11943dbc94e4d94e0b8e9d42fdeb13c2c8cd7a0b2f29b72f8722d2dc337887764343b530d57d3c60162e6a33d618f797a29c191a82f9c32018a6d70033d5c076189bc268aefb3f22915903025640b182030de728ba24d3f720c77c8066d3a9fa3ac06e4388cdec32377011d2b5ed06e6cb9a026d7df85e332f1d4f6bc6a592fe80ec0756a1aecc404c278b6b40db4ed53eb60b93155afd6920cec3b558e67333522a9f9d5502f973d5d49e5634a08ec3e0d96e0e1f8fa64a6c76423f2923c32e295fdf8da0d6cb3a29e5e7ffc0b5935d03780d136b4636bb67bd758f777bdd6de312ce5a73cdfcc691a68c25853787805dcfebe86542581fe26220b3d309a2e845337868f3a7871fb0f5d06f35b8c9825cf76cc58fe4e566db6fa3543c0c25c25a3b355526461745e1d8b41eb30f49be7e289ac348fe7898fb91a5bfc85fe0d2d99bc5764d77a06cd85689b134e5931a1ff72afc12983d0109a6eeffab25f7a2a9a15f3f3ff13f4d73ae67b83bad80b06e1da72897f954ce4cc5fa0372ee67eaccf9a6eccb6b875d5472af792da0bcc38221dc79d31b0717241325ca499a6df823ea23d7cf6b778853b5ece0d3eb265062afb45b65caf8a1e9453c1e5bf10fa309a0eb9b01ce0e6ecf5259c7dff54078217ad4d746c28fb2cdd4f7511cbbb04715242f51730cedd424be95ee6545b8796ad9af0e305fe6536b7e9e314a9a798dd680d02b82a3cbc197062bcae6682a5e607d276d8faab9d28fbca6bdb32d390ef67daec4bb0db6f0eae04ffe24090891dc4ef0809b332275240754900b9f61fb6de98b00cbf63991c975175a36b85734d554cb28f76b308a697d291972737a4df1befc58b5c5691c8886fc433743dcc8baa98c3f2f4f5c9ba7096e704204a825ec7b1a5c7859ff11a4e0205b9201eeacb7cdc4f9c4351b6040f1411f52a0687a631d37b14f214074f85e987c4288124a530bccf9ef50e30d6458ec7404af698c3eaf61f785c2bdab0cc3e2975d21a9d348db72295676e3f37feccdb38dfab8fc824816a6627da14d9b817a7b24a2ce4a31834433948a7b1bb62db743fb8b5810f48c9483f30b986e69dc634f3f4ce4aeacaf5f53bf10527183dc88335f4d66ea2c644ea45b115e9399b242e1268a9de09a399bc8664755f835a34b404c61133ef70c437b024e9b7b60e52d8e75734572e1ce5214bff05d66cf0c5b964d5e7fcd3b2d893e6127fe6d184792e564a21492fa34f340b1bdaad791417e72f09d7854ba2ab1d9e6197d61481892434afe9be94f984b7ace8c2432b31b6349f73c50e50058ff7aca003fbe76a708b3f7077fa90d2cbe28cdd7fe78dabd89209688ff6466e83e91da1ec5959799f137195b1e6d5af4af8b8d1f4d3bad6a4d355c33181b424714069877faadbae1ea0964b4102b237813e541e4e9408ab7f18797a19cc5094d3fc445973919326ff0e725a5aba5c80650961f2ccfcbcd50408f01ef6dcdcd24509db5abdbd2f7688c65f2fda403ff89c09960afdd5c6f9a12ee06165eea23fbd673c51ae5ae624e8e9fba8b80c23ab2bf526645e0b8e78b51aeb4223741d204e8fdbfbd14bd3dbfef9407c1b270369b0560d2df20a20f1f7b0e964b4a91eecd0012f2ea03aa94da176fdbf37cfdaa5293a37b07b0c82da94a73160ead4c911d88e05', '\xb639c3096afbb2484ebc7187f88aba4139d8db7504ff2534005cd590d47c4f2dd9d9bfa175b26c35a83f052330cd95b0a2892b10080f5ce8f56a1c1e9985aff75fe465936c134841ef28a3dfec4a29322e7b62bd58a098de90fca8fac8d12083dc5f7963edd43fb092f50c249161d3c932261b12205edfdb33d7d5a08db7a58054a0d350b1df7d49f02c121e3de943fed84cbaae30f710109bf9d3e1cef6fc6f3ac3f767a727f4b2f0ed98018545e021cd1927dcf09e09d7011f3c6e1957978592446123769fec8384e0f02d8c6f7b95aaf36578d59bc982f0cbe8d70216ca1e0976ac607cd1cfeef8a2174f42882f8dde0c2caf56e4ba7610251ecee3fff83a0d033214bf07d721cc0bb7da4f270c2e8b1346d9f110cca041680397be598e2c329b49dd11a0fd8c30fe580bf0ec2f8ab8c3434661f8fb3aec794701a9786093935dccf8dc004b6993a13688d3fc6d24098d92470ec8bb6476cba6783583769f30fc8b054a0f89303318f4a27013bacaac8752830e4a7108ce07d495e7d979bc0ef9e20fdb7682b9333097936bdc6b1d4ac38f880ff17693b433698ff0d63dae151db2fae088dbbafe07c97027eb2988be3499e03716d0634a5965a440efc1b1240a788f803dbc788376da089e99c9a95949a1aebad029586d40d47733a94a8674dc8a955b1677497372bedf74a25871c9153b9fd5a4d20876411c5808f0ed8f5deddc686be3a6cb6dc13f8154079f59a783c6c896480d97425ab041f7c4b94131859c9f818583e0130e69a6ef3ce0b158cc9cdf56e539a9037f47c020c6ac3b11acd93c6b6432787aeb9726872292a125f836277714778a6e2b9924be2ddca2f3432252b24b846ea1542c11941db4bad487b4f6b8399dcc8d8cc5343ecd133dd7cfafeb15580e54980fe9f39675a43714720854827e813866a32985902d31da1718618f88fe8e9b04117db673e9cd58ad3e1d46c08353ebc4e05451c6567c8b98ace07bfdb1c99109936f9828742de64a567fc5fd4f92e1df34624b87df91ca07b1895feff6a271f7770327b7d23d82cb6c02a63c043f1b5199d46c88833d0c182be77e545667e8ea6775f0a190dffe19e63cfb0d0f6942825e762e78e3694530c8a4712346794df528c6e5495272befef530c45138b3f172fa729ac0acc3f6e0069335f4013e34798044d4350a0f7216ef0acd95fc02ceb2d0553bbe07b1a150c6258c2c2006d5e0c1e3d51be522c5717f0f054e7d3cef8b44a71d73edc59fb6b11a96cf2bcfa62b86550a47bd90daabb9ec70bd1631bf8ae7c614517429e7a734073e807682e4d1dffd4d01cf1dab0c9f657691f3155b76b089d81dd134165292218ea13d831dcf7a95128d93ff8186ec72f2f1c2488c49a905dc0730f8249fa22e390689dfdfca2619af45b4b3c6477977ac207f440466940b86d71e93350556a79cd9d1bbca773df72e47cade827e780454cfd41cad93bb247ba98b5bf39ce86feb8f79a554e4ba932eed174a321a8016d1aec174d9ff85a74848c6832a475adacb4dfd25c7d4cdc1238135eb15d7fe595da66b03c3864f9851c5664e4bddeef2973d5cf16f7f67a78b48d6672ff5b308bb16bf144933a297fb3ddb49df9dacb259b5706284a2e76794d2bedcdc9c054147f1626e6b2296dcdaec40bedcde22439f620a64967746e5c860ca09cc9127ac2b6393b3b9b5f80ff9e5d58a13dfb052d7693d02aae282e6ff2ba3d094ce94479c825dca153f09db6a689e066a4146a0a5375e3888dcae5156b4c8e6b1350430d9476397ffa4a7205418cabeab2e798517dc7a974d8f247a0b73ebe2105c9a3b2d0dfd4bf22400dadd6c95a3f3b94021fcfe942d2d5397b46748b2453730843719e69b4e09b79ef03317558f8d4aeadef00de8c21b9df6de13a26d37617f95fc76d2d1cff01d62c993e573d81ae7bfb8c8305c4e03aa69047d103e3ee7084089a86078d2b878db9a9a9c73d099172211a7a101c01e364e1685931684ddbd0dd98e38ba2db2443378dd763fadcc58eff62d92d390466876a41394715b0f8685aa7a2bf55945ab4d20329bcaf5890e8f1501348e9954b476dddaeaaa5d6ef47403d42e35c2625bc804931b3ff3d3b0e4b8287d9c7c682733a40b3cf93134e3860b5e297d55f22f74850683f93af05f37c8dd3cffe5c813ccdadd7c8fba16f37f304bacf8db0c7f7aef22936e991b3e643f31f4b0d86cf499f26f9dec2067405f2013aa37d56f271518a7b0f265973b02c15d342db2d2b9050084e2a543badbd9a5fb711cf9160a7febae58de101bcfb75f8e9747753545878e3ce479e4f799e7ef539e5168a91d3eb0a401a7648d81e98148018de16e9cb120dcb8287dde37b5225fab98425c0de6399fea8601159556af0c4ac83b264738fc60b79c3a3a3966d2b6873659488e8a7b1b52');
INSERT INTO public.vault VALUES ('persona', 'default', '', 0, 'east', 1798592385722, '{"server":"http://proxy.test:8080","description":"","has_username":false,"has_password":false}', '\xb639c3096afb5b2bba18ca62d054d248d4d131c402d8ba7153ad5188e178a248cd3b8691bec8a49eee18eecb83');
INSERT INTO public.vault VALUES ('profile', 'default', '', 0, 'shop', 1798592386254, '{"domains":["127.0.0.1"],"origins":["http://127.0.0.1:44915"],"cookies":1,"local_storage_items":1,"session_storage_items":1,"indexed_db_records":1,"tabs":0,"earliest_expiry":null,"saved_by":"local:operator","saved_from_session_id":"s-e2024a3955db","policy":"default","owner":null}', '\xb639c3096afb624b3a24192bb354419f966b07bde652e6f740c3e53e6de6a79de87a5952ee72c750564278fe39b61f133f7df1a17cb7885704d0329dddb0451677614a52da70acf77e614bab5a7ff57e1a08ca575d6760e63ad10bfd808781b58234ed75fe2455f4f0c22da48fb770499ef9ae2f348369a4850c7c714e084698524383444798779da7f5e7581476d673877f7533e3d426d98433d4c80476c9c6449da0d694681383f4b2ded90bebc665e18c464ac23a94e084e62520b0a5ea2949e1f1e45dd8b43fc42b142792542b8b0a9718d826192114e10a77a23da0dd199243a91a9c18d196edf724ffe8f35f776a470b6ddb82bb991a2bb33bb53010cf6aee0d46d5e0d3c7741985b6a670e499a30f7e7053d714d4ce0aa403a72282347fae67b93ca8dc4d79e4f588b3fed12a424db0e6cc3a47c8d951e544ab25aff75364e2387ff13ee1d617564caf4fcb823e93784fb26ba0194b501a1526f010a129528abf6c4b50d2d403d0c2c4d0539442230afd9cdd5040b156df2e137b7ff98860c69cac50270e581d1c0cdfac11fba12aa255b5a164d6068e4016bfa21c1c39d638a7636e2c714c8697f4d571161fe5975f71103ae3b9fdfe1c35b013e345faba122be179077b3f627ef153469e508a473f2c8b764ffac1396421f2140edb007540bc99109ac24f6639b7');
INSERT INTO public.vault VALUES ('state', 'default', 's-e2024a3955db', 1798592385732, 'cart', 1798592386392, '{"domains":["127.0.0.1"],"origins":["http://127.0.0.1:44915"],"cookies":1,"local_storage_items":1,"session_storage_items":1,"indexed_db_records":1,"tabs":0,"earliest_expiry":null,"saved_by":"local:operator","saved_from_session_id":"s-e2024a3955db","policy":"default","owner":"local:operator","auth_profile":null}', '\xb639c3096afbecad8111ad502e80c69fcdd6ccb7bdc0c20372fe64e7c6ba05d67490a618fb2dfecdfe04395cf0ddcf9c6122d29cdef08ab765ce827c7675261a73dae1a643c05b1afedcbf7ae4e63bd620c0adbe353b29eb573e8aa1a2c1e9b023df39f2a8a4e5fa1e4a321621e01b927c911440eea372a05ead6121dd1f77d2a3fc8b0048d8a90141ea1ad0d28eb26a507f0f4b3b00f4629ecee495cbba0f320891f2358b7f95e12f89ec27314e6af3c7880c9f6fdb446d4fb10cce832c918f6c56252d94a5e9a9f73546f2bdd9df801bd20321a29a69e877a55d1ef78f2a5df3b5ccb545881e605d2405dc607b7778d3a2e937987a98a09b3c8da10c6c7dc41c32a7846a3ca2034a0da7fe8cda9f0f7e90ef6f88d87a8c02b9e5a1a842ce0d5bba507e553e36c11c013134530171ffbd3de2c7efa163f5d86bdc1edbf109eb6ff511aebb3808f5f4ed7058993a8431ed196af2351e74248d12d9018da993d89510a1bdd99777e7b818314fc1c9ad82552fa301cc5c472eb53a0a0b2d3b669a8d68e303ef5412d4d08a93624d664a255d235bb7b5cf96253fcafdc984f76931dc96b479af6556f0c47d6383a4caae6331ad2a6bb5e9cd4dbcafae79a0ab60aa8298f580ea2039ce2d97f6146d35a2cee51c9fa4f92eba6d882d88236c7d065dfac482ca853fdc740340d91e');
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
CREATE INDEX schedules_by_time ON public.schedules USING btree (next_run_at);
CREATE INDEX sessions_by_end ON public.sessions USING btree (ended_at);
CREATE INDEX shares_by_session ON public.shares USING btree (session_id, session_created_at);
CREATE INDEX steps_by_age ON public.steps USING btree (created_at);
CREATE INDEX vault_by_session ON public.vault USING btree (session_id);
