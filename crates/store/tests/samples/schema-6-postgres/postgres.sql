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
    sealed_screenshot bytea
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
    created_at bigint NOT NULL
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
    sealed_run bytea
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
    sealed_settings bytea NOT NULL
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
    ended_at bigint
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
INSERT INTO public._sqlx_migrations VALUES (1, 'start', '2026-12-25 18:44:58.208133+00', true, '\x41b7492a784e713e2173bc96997065814b173607f3c441395e9da0d8b71f3a1ac68e2736f439e71ef95ea91ba6b93f67', 30149784);
INSERT INTO public._sqlx_migrations VALUES (2, 'logins', '2026-12-25 18:44:58.23931+00', true, '\x403788ab8c5364cf556f105afc8d146786eb871450b586e36208f8107cabafdfe5b5cff46f14a38c409e4b31dab02877', 6394290);
INSERT INTO public._sqlx_migrations VALUES (3, 'watching', '2026-12-25 18:44:58.246172+00', true, '\x7ad760422322008f52d16bc77f2bcd7d7d11d885fe9993d15b4e10d002b84492a4310922c34a47ee48d0d232c9d90c34', 16814770);
INSERT INTO public._sqlx_migrations VALUES (4, 'jobs', '2026-12-25 18:44:58.263559+00', true, '\x85d8560416d7cb6c9ea567221fa8410d5ee2357f52fb9e6e1d25ef04c978018b66edeed9d54e41c9d9eca57aa002f82b', 19894595);
INSERT INTO public._sqlx_migrations VALUES (5, 'replicas', '2026-12-25 18:44:58.284095+00', true, '\xa55e4d23a7b818abfa74a1033548898593d0fd817b8a909efe5f96b0467a4d8b0fe2ff6e134a57b83eb37be89deee4b7', 10885281);
INSERT INTO public._sqlx_migrations VALUES (6, 'acts', '2026-12-25 18:44:58.295524+00', true, '\x19ce00c7d6292c7359182c4aeedf35c16109102d092e2d813975c3fb77b1fd45674decd1a5fcfc8a98c88b0303c4a05e', 7243512);
INSERT INTO public.acts VALUES ('16b045c7-7f7c-4e41-ad83-35be80abe152 1', 'default', 's-5a6deea36684', 1798224298480, '16b045c7-7f7c-4e41-ad83-35be80abe152', 1798224299055, 186, '\xb639c3096afba6051f2a3ecee395a725f032f84f042d2ca4b95eae7212d6762d5bf66b9eeb90cfe54a1820065a45bd05e9dfaacfd499711390390b6c0d913fa5a5de42b51643e3e22a717fc73356d6d31b3d111f88786aa6d934ed01964f7bf61485dbc6230ceac437e634db6d29da61f6859ec3ae9202828cd913cd1498fe6763a67ec3922fd546432be4ecbf5d2264bfe848e2e76dcf5e8450290c9b7604387e2958daee6820649e2fe0cb09a4a8ff2b42ee0a702356a5fb24a267c69b30f9729f70e27a0e2ea93256de17ca357db4526b994cdc805dc5d3e87a8e');
INSERT INTO public.acts VALUES ('16b045c7-7f7c-4e41-ad83-35be80abe152 2', 'default', 's-5a6deea36684', 1798224298480, '16b045c7-7f7c-4e41-ad83-35be80abe152', 1798224299056, 131, '\xb639c3096afbd429f7ca220366e83f563c73b7e8f88a74ef58c11f5311b390bc8627a4cf8b7ad627bc23983b98be992316f2b2dad88e6ed8597e4d7e488b84bb94704ecb5943b2608804b8102c9fe5c89960d540b02ed19d742be1ad16a4dc3a05cd8f83c3da3704795d2c2134a798d74fcd16015e249760e384d69f556fdd24ab7cfc50ec9003713f2896934e8a80f94af5ddde711e90b1691ccf8f8ed13af134daa00348');
INSERT INTO public.acts VALUES ('16b045c7-7f7c-4e41-ad83-35be80abe152 3', 'default', 's-5a6deea36684', 1798224298480, '16b045c7-7f7c-4e41-ad83-35be80abe152', 1798224299291, 266, '\xb639c3096afbd010d29ae1a68e4c2bb1f8599672fab0cf629a8ac825d763357b6936ea2a2ee0c494d487fb9921391d7c0cd5b796306bd16f5b6c65243f044b1bde3265d7fb1761366a5a7fdbce2da88e1a07c645a6db28ace971e28ffb0ff09734dc867b3afa242355757480002852896479a67c7629a98e938f0a799069e3218be2f6609fa281c2e98660e50647efe86f9cef6ad9c890bb2a776c37dffe3131ab5928ab4ca3e0804c94170cb6f00dacbc3a56187552ca33e070de13d519fd30d42bc7ada99d7417fce810eb26540f282c646ef71557758d0b6eedc7005b3d57f59f0a5b58fde1470e0ee29b212d8dd03b268882962b34536805a72e2dcf71c9bf6a5297302ae4bbbcea03a7c8dc6af551153125c439433eb80904e78e2c4d56f9d98f86928b692aa33fe831');
INSERT INTO public.approvals VALUES ('a-b38daebcf4e9', 'default', 'default', 's-5a6deea36684', 1798224298480, '16b045c7-7f7c-4e41-ad83-35be80abe152', '0916618c-9e88-47ff-95d5-b0847b03ba07', 'local', 'executed', 'once', 1798224299172, 1798224299195, 1798225199172, 1798224299187, 'local', NULL, 1798224299195, '\xb639c3096afb038c432eeb05ff026589cdc5537a1fef554c39679bbc5c29d9d783e29f3a0db930a238d55d329395715c02c380000308353fd228733e2578140e845f2ad4e9cd8079fa0b6df7ad38734ce2f2adac857830be9221c8b1731b56ad1e188ec23326e9233b57edfd0df02bd83f764ca7703b089e2e4d694b818f970fed20e352c861dae8d37af039311251e20a39910cde61637f1a6f6efd7ebc86e5c0b25abfea24aac9263fe6f49775f923e4262f88edf9e53b30876c29a855428ffab8bbf503730d2116f82e92f451944c8a5a91e28e8b04361b772d88ca0b58f0abef37673593d828004399f0663d3cc2a72294aff38ba79e0305130b4c2e77b32ea224840541b1ef58800cf5a4a88fb0fb0a98e42dfba523212e78c6d477c91b19db7ab0ac5cc226529c2d09b13d80e98f92d9b830f4e0311b9a84fc30d412668b93e4cd5a52f8abe7fca0c59c97d144aa1fecd094916804e96b1ea96b209599cd984eea23a2d930ef435293693bc20e97cc1a976900327a04a4fe15f645e14b50afdbbc09c6b35787f0928041098e352db6f247a2af62e87a420304271ff2fc29c2211f9c8b1cca54273bf5640198eea5134abc40187f5005094de0dcf4b367153f5a479d777b191fbc59517030f1efdd783773d1b124e52d4d628a8784c5de4659cfbd334eada661f5', '\xb639c3096afbfb4022dd5ed8ad1d4e9d183b7cb142febcece456b4c4bc9c24d7de7699f03b643909b911b704d552a297446ad7c46914503921149b4076e3168ad42d25c6a2272b7555e781fb44e85ce7c0cc74e669a6637c926ea91c1aff3443bb8e56e610df2f83a075d8a7b032d0486b3b192315cf4e1a615603a426549406d3986439ec3284aed5f239f2f897bafb03e148dc733bd87440139ea46277e67e51ad380cc7629a486b576a31d214532df0e9632fb0c2b961047589fd42f3ddbd124e6d655a1020859280796beefe9014c5ae03ef905e471f2f0f8ec014276ddbaf137f7a8bb06ce498288de2c1ee8b8894dc01772e85ec2c3b6e991a15b05016f08197ef7f6834d20d6f114a3cc3fb6e1427bd4a976f703d3dd322d793ac89f9c73a71f1c891908b35908464759ff2a6f66d4175568c590e093cb2edfed70bc40d06e2f309312c45fe16d62ecede348248d85599ed9ea8788f56427acb98f0101e3f6830b16a7238eebe3d295a37696fc5e620f67912e11c846814d16a28f73db4fa8488be0ac5d90b0d9c6cf0c780e32290b7fb3826b02f95b5a447af03381a8737cfb5ec1fdb669e52b7ee77b3b5e674b66ccb11dbf90cc91dc25589f53cf01f758f66130da9766981205fb8c44a190aae817f11eab669e234e285a8f97a02c921bfdf93ab0b44d0e4b30f4823c356d77c80e1fc9689f59b72e48ec2791258a6fa3ab29cc410c68fe53ad3fda0f6830e1eb013e30d737344a6b99395668d9809ad9f1b435c989c06c5a9148bb31103d95e1b187d47d3613d1e10a2476d70e2c33ff277fa32ed5b0f6ae875697ef3f20468bf403816fc4ae7eb20c4db269b0d15e9e48f2c49be0a079470a15e44ea4cac32aedc27825d53b4fd5b87b2e9e28d064a2f7c76180a38aa16e0d82420a352909954fa5926e7c9067e931f4263a0291d9c8c6a99af93821d3daec880ea459a2ac127934812189edd1240e9e98ae57a46a2913465dc5a0066da64557f831380f0157820a98d1d934dfb8189dacf7e962a26cd339cf2af43cccbcf51059349c4f2fb5d3e40680b9b8facaf229a20ecbd7f3f1c1ce79e98483665bc33502796bbc97db482d0fdd27da69b3ccde2c8031f54657169e83e8b952d0276c3c411492bee9c63a4c68810a5a4de97cc1d734c8603bec0f3a67d842b70b9e6234fb1d471fc02a982d5e8133b971c314a3a36f89f06253807ec9c014a59f1fe7b9a5697af15f91657e7508021c6c002ac3fc5e1dd7fecf3e0cda7ec714cdc29ef0063d234b9582de0c80d0374378ae543485cd085c38c5ea3f17ecf48bfd595325296e2c08145e6b6da717ba3ca3ed3997526c99277618a7d657f08c239506c387acee7d9428f9a4edad180bd992cf613e11314447399c6aa58539a1a93ccf31a2f38e63f0d8ae1613b134fc17e3e35dde905a753b2a3051f09b0d7db9710ce4339e72914a803214f056bbcffcaa1bf482476cbc24282139bfff61db7c0cd74db0a64bb283557f1ff7d37a59474719924bf8b54e04e1a1c36e6e27cf7414ae5fee41bd29c83551093b678febdd204d64fdfd7894cce049c9ee48a81b5ff06e02fd65d559c942a2b6e501d14148c5d28f153897801e90d9b6cfa95c039e35ef9ec6ce96c54b88c6ed542f51a097302d20341e78d87d533fd959a2636da2a45f33a824d522545331ed863498b0e6855d3006b72919dea69b7d2ae13d69e58a535b15263ce64ffb48be1dd7a2d3ca2995b42550e8e3754a618c2183b5763ddf76981cd331399ce0014d9447a290282630cc65a5b8537bc6258638ad3f3c8370f20a4b077653276e55287b4eba8d8cd604651c2e70c6bd806a39e05dd7acc92cbfcc2c3ae5b74fd595abf4bec5b7c0dcc883fe780aceb8c27c22427ad13d18e424514ca9be8c94253358da33a4a9ada538c5702fadead37203768b32d5397b035848c04b9aad04384765c1b0228ecc7db568d39a5f747b8cd3a40461cc3ced8f021539a901075b88ba7c48cf7d2fe19ae50eab3d30bf2369d33a5cab41c923ae9278a43a8fc7867609555696c3209bfe72ea4c947b7058e700a951d624dbc034160217ef3ae272e201f6a8b10c43eed874b6e57b5d2fb5eea88e1b8d281dd837a743c0a0d23300e2af71b7191937889d29ebdb105d18a7d4211873d82c31207890f38226cbc443a14814554048569f847fadfb03656909bf3375f4210e4d67c415ade3a890ce10902577a96dace2a3eea57ea306542148ebfc2798c29e05250e1f18b543c490d44ffdff32813f667abe34192a652bf96345c02199a6d04967ba6a46898199706d384239a0818982d223ece9105d2b73d4238ee8142b363ee214bc87c3bd95da425c8e01f52cb145194df026c2651af09e482f1ea67d0aef5317db8decc6e10f577d738685cdaec1e265b136a9cdaf869daf9aee4ebe9f99b4f90');
INSERT INTO public.artifacts VALUES ('4732fd252d8242d4b3bb029200cb2029', 'default', 'default', 's-5a6deea36684', '16b045c7-7f7c-4e41-ad83-35be80abe152', 'screenshot-1.png', false, 1616, 1798224299331);
INSERT INTO public.audit_countersignatures VALUES (1, 'tjnDCWr7pOUMtergJZam-4OnL0mF7BblQABd7PmEO72pcy16fpU');
INSERT INTO public.audit_countersignatures VALUES (2, 'tjnDCWr7JvDm3HpzG_MlnhdCswuDnKEohmDyhYcBKkbFndCysYA');
INSERT INTO public.audit_countersignatures VALUES (3, 'tjnDCWr7XPrKMwGTR2ddxWr1EtZD3TNcNN6ke4uUPsMcCSzRh-c');
INSERT INTO public.audit_countersignatures VALUES (4, 'tjnDCWr72uJb6fpk7jN0ZCOw0PCDVCX2BjVkgi0u8VrKspW4eUM');
INSERT INTO public.audit_countersignatures VALUES (5, 'tjnDCWr7MmCyGWlTGZY9BuPk1iXpqawtL_eHXsg7Xzmhgb90e4E');
INSERT INTO public.audit_countersignatures VALUES (6, 'tjnDCWr7jfdJz1Skbi-hrObc9auYCE2cRgysrmLwMC6qatFb9bc');
INSERT INTO public.audit_countersignatures VALUES (7, 'tjnDCWr71MlJrzNVrinln729-0A1KsfG3eiWYBGm1AWK59QZtww');
INSERT INTO public.audit_countersignatures VALUES (8, 'tjnDCWr7f1jfVILaRLWBz_UqMx1luEztFvWkWFNyJztcYJprdXg');
INSERT INTO public.audit_countersignatures VALUES (9, 'tjnDCWr7__mP7aTBGFZ59XqoY7ITv-TneFYOo8CVn7cagU2gIvI');
INSERT INTO public.audit_countersignatures VALUES (10, 'tjnDCWr7iZusxc-2dv5JycIpNRsUzAq4w6Lj3Fg11nSgaDt0IRw');
INSERT INTO public.audit_countersignatures VALUES (11, 'tjnDCWr7O0Hv_X1DCCtvrKW8hXX68vkqJjQOpSsHr1dVD8kEUm0');
INSERT INTO public.audit_countersignatures VALUES (12, 'tjnDCWr7VwwGn9hM0zxL3prr4Ag33qp-Nz-pdXp_3ZdUDinfYAc');
INSERT INTO public.audit_countersignatures VALUES (13, 'tjnDCWr7NJiPDP0UzbT8og_NBCjXduTN7tHxH9vRFjcNnB7HmIg');
INSERT INTO public.audit_countersignatures VALUES (14, 'tjnDCWr7zkN0W3BHdWai8jcPW85m1ipPQJpwJFtmaoC2TmBgOe8');
INSERT INTO public.audit_countersignatures VALUES (15, 'tjnDCWr7zF0-YNxUgcMQor0zI4sgf1oDaEaMbUuuyenLy7G61N0');
INSERT INTO public.audit_countersignatures VALUES (16, 'tjnDCWr7oKLUENT_TZtxwQGrdVZD5XNCw8fjjX5bZhAUpC4DlZU');
INSERT INTO public.audit_countersignatures VALUES (17, 'tjnDCWr7rFvp2hNp2t9s6e9XGNfRmkOQdiu7Jb4Pk_6_phEHdLM');
INSERT INTO public.audit_countersignatures VALUES (18, 'tjnDCWr7dF6vEIhqnZjBsp4rn9U8etDpv1AkdEDYpadWmUA7qJs');
INSERT INTO public.audit_countersignatures VALUES (19, 'tjnDCWr7Bd_AgNnfTdutW5ACUVRmwwfM-Dwo7KmZyNtedest_Y4');
INSERT INTO public.audit_countersignatures VALUES (20, 'tjnDCWr7DJpOQY_i04iSz1AD9lNaQDjBNwXy6BB3Z_Gu-ZhtJ_g');
INSERT INTO public.audit_countersignatures VALUES (21, 'tjnDCWr7a-m5uyc69I8tCi0eUeXs1L5djQV8DAqCe_4HJLI7sRM');
INSERT INTO public.audit_countersignatures VALUES (22, 'tjnDCWr7s22WvRL3ojXJJWjPaThke_0lOm6UC8m7o8BNtBsLrf0');
INSERT INTO public.audit_countersignatures VALUES (23, 'tjnDCWr7tyVe8LT8YFawax6N0XrHw0cI2JRmueZgqUgub9l8CtM');
INSERT INTO public.audit_countersignatures VALUES (24, 'tjnDCWr7Z0M1shMe3C3c87a4tQO9HV9KCAa5kwwmeKxrxpSbODE');
INSERT INTO public.audit_countersignatures VALUES (25, 'tjnDCWr7fArMWXTT4A0lwmEVN4jEADLG4eI0JnA-KIQxENTMm8g');
INSERT INTO public.audit_countersignatures VALUES (26, 'tjnDCWr7Cwn9BAKXBC2FL9uMxLqGE7r-0RaFMVZF9EbuZE2MrNs');
INSERT INTO public.audit_countersignatures VALUES (27, 'tjnDCWr7s0FBIUtBrJh8aclnz0Gd4zku1xHECeq55jsWEUwXUIs');
INSERT INTO public.audit_countersignatures VALUES (28, 'tjnDCWr7zZKlezAORR3CKSjdfHNA-1h7TrYRKmy1NkTRj5bRzTg');
INSERT INTO public.audit_countersignatures VALUES (29, 'tjnDCWr752Os9cIKELlIgoTLyINemP5dwHapkRqKHG2OjtSKn1I');
INSERT INTO public.audit_countersignatures VALUES (30, 'tjnDCWr7WvjQgT3Wyum729NTVosfZAuFsNFjvsC6agxovjUPOnM');
INSERT INTO public.audit_countersignatures VALUES (31, 'tjnDCWr73JtvEubmU_qPNkErr4TUgSdhaHnriXSmeZnlaxnQ6l4');
INSERT INTO public.audit_countersignatures VALUES (32, 'tjnDCWr7sLh4NheUYmFHT1OEVgh2-qMuaz1ceeAcVq_J4c9jwPk');
INSERT INTO public.audit_countersignatures VALUES (33, 'tjnDCWr7kgu35NWPugcAMuTNERMSYwDFTR4ssw5CCuERe-PSwhc');
INSERT INTO public.audit_countersignatures VALUES (34, 'tjnDCWr7K8x6u0HwV5GMO3U13UkEo3ZPIX5Jd-0slWhiWn3-bbA');
INSERT INTO public.audit_countersignatures VALUES (35, 'tjnDCWr7QsTuKZXL1tcsYIqeU2QzzV4ZnChe23HptEvKkXbht-Q');
INSERT INTO public.audit_countersignatures VALUES (36, 'tjnDCWr7azCFoLeb2cHGPIVM_rDgCLzFlbpe4XsUaKFrzAYGPQg');
INSERT INTO public.audit_countersignatures VALUES (37, 'tjnDCWr7v1tFjXCWM6Q78sqVYWbFAwxHi6qrWfstaMukzvi34IE');
INSERT INTO public.audit_countersignatures VALUES (38, 'tjnDCWr7wGoY6nU_snh82IsQu570g-_hEdAoaLgmMkVFOWocH1Q');
INSERT INTO public.audit_countersignatures VALUES (39, 'tjnDCWr7oIdRoqAvi3p7ehnhptOojbIfolEw9XB6WeRRcyOCK8w');
INSERT INTO public.audit_ends VALUES (0, '', 40, 'tjnDCWr7Fy-mH1u0iwSvnn1GLmRwVzIJc3xAzGzHZC2Nd8xC5ys', 'tjnDCWr727GyCQMO8zIJv6F-_1P4YnZgYka0Oc8VSV_GS5-NI8I');
INSERT INTO public.audit_events VALUES (1, 1798224298387, 'gateway', 'started', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"version":"0.1.0"}', 'm5yIV6wgr3b4JANpTEdo5g6-BUe6x7uZeojzPpWCYxvaLUw1f2g');
INSERT INTO public.audit_events VALUES (2, 1798224298458, 'persona', 'saved', 'east', 'default', NULL, NULL, NULL, 'local', NULL, NULL, '{"server":"http://proxy.test:8080","description":"","has_username":false,"has_password":false}', 'm5yIV6wgyLnb32jm-gS_GyzV5kdnUUo5HLplFxkZOPpyps8SbQw');
INSERT INTO public.audit_events VALUES (3, 1798224298463, 'call', 'ok', 'personas.set', 'default', NULL, NULL, NULL, 'local', NULL, NULL, '{"millis":5,"persona":"east"}', 'm5yIV6wgSKSpxja0qk_aWtJxWlaMtdKwkeeFizgCNPQeAvOHM3c');
INSERT INTO public.audit_events VALUES (4, 1798224298469, 'call', 'started', 'browser_create_session', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"effect":"moves","commands":[{"command":"navigate","params":{"url":"http://127.0.0.1:43937/"}}]}', 'm5yIV6wg-NNboUdxdcXIvQn4wgeJniWUt7h-9OwqcDO5tz5xORg');
INSERT INTO public.audit_events VALUES (5, 1798224298874, 'session', 'opened', NULL, 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{}', 'm5yIV6wgJfo8JU4zb78Ele1ZmQHaFludlEJU3Zu8RbDGD8yPsJQ');
INSERT INTO public.audit_events VALUES (6, 1798224298929, 'egress', 'allowed', '127.0.0.1:43937', 'default', 'default', 's-5a6deea36684', NULL, NULL, NULL, NULL, '{"reason":"egress.allow[0] (host \"127.0.0.1\", ports [43937])"}', 'm5yIV6wgsN3bxSAnt2w8I2gdAFLuSzbQqozwCqHOqBQYzLvXIHA');
INSERT INTO public.audit_events VALUES (7, 1798224299051, 'call', 'ok', 'browser_create_session', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"effect":"moves","millis":582,"commands":[{"command":"navigate","params":{"url":"http://127.0.0.1:43937/"}}],"page":"http://127.0.0.1:43937/"}', 'm5yIV6wg7O0VqT9X9ziIV-u-iATJ8SnWvUdY6llfHTuv1RoYKBo');
INSERT INTO public.audit_events VALUES (8, 1798224299058, 'call', 'started', 'browser_click', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"effect":"acts","commands":[{"command":"click","params":{"target":"button"}}]}', 'm5yIV6wgLNU-_NUAo9apL-Mn_XHEU6jKLV4jACXClTYuLG4IrB0');
INSERT INTO public.audit_events VALUES (9, 1798224299176, 'approval', 'pending', NULL, 'default', 'default', 's-5a6deea36684', 'a-b38daebcf4e9', 'local', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:43937","method":"POST","url":"http://127.0.0.1:43937/save"}', 'm5yIV6wgDhxVtWRs6N2XROcEQTA_jYDmbc56Xw9mUvcKVtRAmZo');
INSERT INTO public.audit_events VALUES (10, 1798224299183, 'call', 'approval_required', 'browser_click', 'default', 'default', 's-5a6deea36684', 'a-b38daebcf4e9', 'local', NULL, NULL, '{"effect":"acts","millis":124,"commands":[{"command":"click","params":{"target":"button"}}],"page":"http://127.0.0.1:43937/"}', 'm5yIV6wgDfRMECt1WrNgZ9A1i-e3r1zZXEV0sVBc7FAV7woWyVQ');
INSERT INTO public.audit_events VALUES (11, 1798224299187, 'approval', 'approved', NULL, 'default', 'default', 's-5a6deea36684', 'a-b38daebcf4e9', 'local', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:43937","method":"POST","url":"http://127.0.0.1:43937/save","scope":"once","decided_by":"local","comment":null}', 'm5yIV6wgHXc0JSYT4CGcTFVrM13k_mBRoVXmU6n3HyKwJNqueQI');
INSERT INTO public.audit_events VALUES (12, 1798224299191, 'call', 'ok', 'approvals.approve', 'default', 'default', 's-5a6deea36684', 'a-b38daebcf4e9', 'local', NULL, NULL, '{"millis":5}', 'm5yIV6wg6aRa_-RAgvhQUTRDgWoiFiFL9N1EFicwwyxEmcpala8');
INSERT INTO public.audit_events VALUES (13, 1798224299195, 'approval', 'executed', NULL, 'default', 'default', 's-5a6deea36684', 'a-b38daebcf4e9', 'local', NULL, NULL, '{"kind":"write","origin":"http://127.0.0.1:43937","method":"POST","url":"http://127.0.0.1:43937/save"}', 'm5yIV6wgNAPDPHlAyDoGuTUEXUHw0lYOzBs-dQarZHZyclX4udI');
INSERT INTO public.audit_events VALUES (14, 1798224299280, 'write', 'sent', 'POST', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"url":"http://127.0.0.1:43937/save","reason":"it was approved","count":1}', 'm5yIV6wg5o_jcGA_TTRHynmDtAtnuaCPt9gtrnevuNjLo8wcpyU');
INSERT INTO public.audit_events VALUES (15, 1798224299283, 'call', 'ok', 'approvals.execute', 'default', 'default', 's-5a6deea36684', 'a-b38daebcf4e9', 'local', NULL, NULL, '{"millis":88,"page":"http://127.0.0.1:43937/"}', 'm5yIV6wguLoI3lF0sza6klutvC4psVTDEiADUnFsAyIuOuoS0VA');
INSERT INTO public.audit_events VALUES (16, 1798224299217, 'egress', 'allowed', '127.0.0.1:43937', 'default', 'default', 's-5a6deea36684', NULL, NULL, NULL, NULL, '{"reason":"egress.allow[0] (host \"127.0.0.1\", ports [43937])"}', 'm5yIV6wgMLADYGNP9PUBGxClytswiTv4B6nJpVqGskl09MXd9_I');
INSERT INTO public.audit_events VALUES (17, 1798224299332, 'call', 'ok', 'browser_take_screenshot', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"effect":"reads","millis":44,"commands":[{"command":"screenshot","params":{"save":true}}],"page":"http://127.0.0.1:43937/"}', 'm5yIV6wgQDjSkydUdrBLFgEriAOaZ4TizT9xKKwxbw36ixxv0Gk');
INSERT INTO public.audit_events VALUES (18, 1798224299530, 'profile', 'saved', 'shop', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{}', 'm5yIV6wgHOTUrRqRREdSOTjT5wm9JuWTYeOohl3lf2d1kLr63fA');
INSERT INTO public.audit_events VALUES (19, 1798224299538, 'call', 'ok', 'browser_save_auth_profile', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"millis":203,"profile":"shop"}', 'm5yIV6wgLQXJfJZrIVTl6FzLSGKX072VmpvFtY0Fji40RA47LPw');
INSERT INTO public.audit_events VALUES (20, 1798224299728, 'session', 'saved', NULL, 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{}', 'm5yIV6wgd_imXwqTw9xIGOUmBJiB2D3i76GQdoSSntX4RntGZWY');
INSERT INTO public.audit_events VALUES (21, 1798224299740, 'call', 'ok', 'browser_save_auth_state', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"millis":197,"name":"cart"}', 'm5yIV6wg3Hl7UfGVL8LVuW--QN_talFDOPcvDBlZOlnsOCo7_aE');
INSERT INTO public.audit_events VALUES (22, 1798224299748, 'share', 'created', NULL, 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"share_id":"2902f38ce43545dfb4068bdfe0bac3a8","expires_at":"2026-12-25T19:44:59.748Z"}', 'm5yIV6wgEE0w5avjPO6wMI-EDwT8nOGZLhihFFJTPEHF5m-bLWo');
INSERT INTO public.audit_events VALUES (23, 1798224299752, 'call', 'ok', 'shares.create', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"millis":9}', 'm5yIV6wgIGKOMRJnbLUuuF10R2GHGu-01V0n1dglWiNe9ZNLFl8');
INSERT INTO public.audit_events VALUES (24, 1798224299758, 'job', 'queued', NULL, 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"job_id":"b323f50234c144dcb546e789d7f72ca0","schedule_id":null}', 'm5yIV6wgpJBDeM-G6uRDxY9RJKhJobdrVNYAXUanVYLk1RfdOBo');
INSERT INTO public.audit_events VALUES (25, 1798224299760, 'call', 'ok', 'jobs.queue', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"millis":4}', 'm5yIV6wgqOdRQzCzo-bWJDqmCCK-v7HjyQDnguPtLsjkRGprEMw');
INSERT INTO public.audit_events VALUES (26, 1798224299766, 'call', 'ok', 'jobs.get', 'default', 'default', NULL, NULL, 'local', NULL, NULL, '{"millis":3}', 'm5yIV6wgjS_6MDkf7oo_NtYjUjSnqYDGCy6YdyS8AS8OInjcnkQ');
INSERT INTO public.audit_events VALUES (27, 1798224299770, 'job', 'running', NULL, 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"job_id":"b323f50234c144dcb546e789d7f72ca0","schedule_id":null}', 'm5yIV6wgIiTh9rwpqaBAEep1pTOpQ-0yEKUeXowkGj6qUm6THmg');
INSERT INTO public.audit_events VALUES (28, 1798224299773, 'call', 'started', 'agent.start', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"model":"openai gpt-5.4-mini"}', 'm5yIV6wgiL0PAWiQT3T6pVweZ0CXFJIjcH0Ib9Dz7RzD9pgf6Kc');
INSERT INTO public.audit_events VALUES (29, 1798224299775, 'call', 'ok', 'agent.start', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"millis":1,"model":"openai gpt-5.4-mini"}', 'm5yIV6wgp4RQo6fbEhgsd5nHyaU3Ptg0-5Nu3QNE35wqExwmFE8');
INSERT INTO public.audit_events VALUES (30, 1798224299775, 'call', 'started', 'agent.step', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"model":"openai gpt-5.4-mini"}', 'm5yIV6wgWLaZeMLjP5-kdn443aDFhKRjCQT0PVq32-BW-GBVcCc');
INSERT INTO public.audit_events VALUES (31, 1798224299777, 'call', 'ok', 'agent.step', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"millis":1,"model":"openai gpt-5.4-mini"}', 'm5yIV6wgHg50zBjKVqh_yKx-f2nVYdtH4LGxJpb_t2OpMICDc3w');
INSERT INTO public.audit_events VALUES (32, 1798224299780, 'call', 'ok', 'browser_get_session', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"millis":3}', 'm5yIV6wgYhLwtSI27YBKNMuprrFepwQlZkWzopUDubfJ4-s_6_s');
INSERT INTO public.audit_events VALUES (33, 1798224299789, 'call', 'ok', 'browser_snapshot', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"effect":"reads","millis":8,"commands":[{"command":"snapshot","params":{}}],"page":"http://127.0.0.1:43937/"}', 'm5yIV6wgy6n8-zbMiTwT7AinK1I_FQHYUg1V8VhrKkY1UgcZ0lE');
INSERT INTO public.audit_events VALUES (34, 1798224299822, 'job', 'failed', NULL, 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"job_id":"b323f50234c144dcb546e789d7f72ca0","schedule_id":null}', 'm5yIV6wgNvoaeHEvMEpyLNDiS0V9yfhXkFY7047eW0GSLx2O278');
INSERT INTO public.audit_events VALUES (35, 1798224299875, 'schedule', 'created', NULL, 'default', 'default', NULL, NULL, 'local', NULL, NULL, '{"schedule_id":"847f11526b1d4bf489422355cd15fc80"}', 'm5yIV6wgeLJV4IUeFTCeCc_GQvXNyDIeHLwjWTK1m4Shvd-3bN8');
INSERT INTO public.audit_events VALUES (36, 1798224299878, 'call', 'ok', 'crons.create', 'default', 'default', NULL, NULL, 'local', NULL, NULL, '{"millis":5}', 'm5yIV6wgHmmUQMcSnJ0JIX8Om-E1SvtRnMi2l0mGJYm7zQGy5OQ');
INSERT INTO public.audit_events VALUES (37, 1798224299881, 'call', 'started', 'browser_close', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{}', 'm5yIV6wgnTmra5PU5cFelH5DMCdLtu_OQ3-KYSzpPqvPmYBFXa0');
INSERT INTO public.audit_events VALUES (38, 1798224299936, 'session', 'closed', NULL, 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"reason":"a caller closed it"}', 'm5yIV6wgVZi74QHb3V8H0W3A8JpLmnH5c3Culp4xyD-Mwkg5m-I');
INSERT INTO public.audit_events VALUES (39, 1798224299941, 'call', 'ok', 'browser_close', 'default', 'default', 's-5a6deea36684', NULL, 'local', NULL, NULL, '{"millis":60}', 'm5yIV6wgDVOwT2CupvHHArvTj1vVLlAeJYrhHPhT5HNGdZbMHbE');
INSERT INTO public.audit_events VALUES (40, 1798224300117, 'keys', 'rotated', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"records":14,"files":1,"events":39,"left":0}', 'tjnDCWr7Fy-mH1u0iwSvnn1GLmRwVzIJc3xAzGzHZC2Nd8xC5ys');
INSERT INTO public.jobs VALUES ('b323f50234c144dcb546e789d7f72ca0', 'default', 'default', 's-5a6deea36684', NULL, 'failed', NULL, false, '6badc499ffed480e8a7443fcd3419484', 2, 1798224299823, 1798224299755, 1798224299822, '\xb639c3096afb61a11e0b961de462a2303bc6ce03c3be052aa634eeb94cbc6a199d7e5fde348a16b0d28255362eebe950881e9175124d660f3ae7914f6358da58d61104c28a2b1650fa7e474e83cfb13a1950bcad31cdb862e6474335d2ee87f23fc7f76428c75625bf816a1ef614e6930c403ff66b05d10337ab76e9d8811d1eb16a29119e3f8ee2a3bb0c3edb8cfb1d38dcf9b807687bbea98acbcb8b31dce63d38040206a1585490e16df19453723c43ab5bbf9d83c316e478a3a0659185432451ce8497c3ee9a9698f63e6214953371732df7726dbf23ee9a54aebe49731921026a11c3caa7580f8bde8c57a9aca2c4f8e9601acf65aa78097fffca8020e6ec1ddbb83c66c8407ebaa2ae8c73c10dde09c16a1fba61b739e2a843f4407cf5fc884df2e5e56e11a59632c7aea803f489291727c3545ed17178347deaebb03b0cfc5a4cae3a5243fad02388ae2fd93004ee8f9caa036b7c189206ae761d3c9d6684e3f1dab7a6f3387abeb1d0e31c80257aeba32f9f1e2dcd4c9afac74f84bca03e87e0eaf254e61183ad7fa5d6a5a0274b79cd75051cf0c9f18279fafe2a150a9a4a5ddc7096e8d5e862c818ec96f5a9bfada734bc5b4d52c8cf4f098bca304106036faf707497968cd103e1aa4579d4821cd372b8e35c6dd42fc1a601759c363729d1601038a2b1e3d1a1b1f6dc777a4ca869738c9c28d92866906c9caf8b2ae96763b5628c487e5166b8566697a2d5cf7979a2d23fcc539ca09e5af16d4d2af126f9c1861e0e723b8b11c9d328b0ea2b93b4a1f844e24ef1b4618253f352b0ac82c4f1d76795aa7794d8e02f2ac116cfed2b611b04c98cd7a83959f831e80ebcd5b857219de7707535ced5bd3272c6a01762c91c25372b9032ee54c2cd4ff9849f47c936901ad1ae96cc8982259835ba00400d650b7ea704', '\xb639c3096afb9221675285dfbf5d08f0457a9a047070660c9a0f5e67651289630efab1af554659a0684113436784fe71a36b67d8feccb915f37bfdf4ec57156354582f029ea0c31d3b697c6b23cfee98ae5c399b413280b4bf3ba690a5c2d6d96dbbcec22c826dbe06b77be073d7f86654a8738d12459ebc394099cb2eb4f1f06c6029ec80bb94cfe324c3d0c8ee869b6c0b454b8a2b0939290f3b0257dce5bf2ecf74af10771d976bde332d3e19e6b7d874b323c04b37d1f54fbafcf7fe51a4faa6fdac505141df414c0a0f84e2b1a4179b367838ed7a14e9e053a87a5e312465a3671f87e5248e5884a4b6b4aa4903d1edaf8f2a330b20c1ffd83cbfda38c7eff78e72819c0fe04b6ba3cb24ae39a579fe26f6723223f3f6dd8f6359116e5123432afe554489bb4824b5c825abb267a679a109571a5a7391b209ff24b9381a56125632b4fc5b1489c162d61a193686024062b00b2289fc7872bc54065edca0e2c43e3be98ba405a3c286384389ac8102bf26ef8e7861862445ea0729ee655478caa5f653c36100ba1339b142938a8b2c4cf2d041eb56f3c7db2e646a3ed53f0fc97f59eb8bb08194ecfad7dfe03755c645d9703fd1ffbe792250724999b201a2e986b100a935963ec588595a274c8d1bdc1e632c006348a995684d19575e8b9972eeb38b0bc59b3b82cb09b46efee971066a05734f82d6da7ae4cb0951a16bd98c04b09ace3df4ccbfe96d518e49f17c9e57e5bd2d8f7b242a95c6e2eb725496836ee43cd9bfab52604f9b020c4fa6a53f36eb2229c27b27f4fb87c777bb324476a43f30d54f8e8cdbff7ee8cbff7b3608674df1a9f12e19915f6ce9cd55f8bb7bbec62d4f232fbe99de3efe7597097b4248aeff6e77a039aa264bdf3f1328184abde9ac680fa6cc9625be9e34fbb37b283bbfb50f3b067022885bca634c7e11529542f1042fde5e997d1a042c10e88b5494d44a4b064531c169e0b1b344c2e1df871101421552c06e5b3b21acc983edba49a6fd2a384ae290b7d68a814249562922d6e744ab9fd848e9a2fd4292987a6cc50e600bfa3ccad2b922d99ef43cb91895eb6a19367c00682b905cb66c306016763d3dda35c31260f7af9a11325b993c1c1764fd8fc86e0702cbb8297a569178c36006523888cb3fd1c8ae00210ab4dcacaec4fad14bb544570f35eaab867f4b9fe6bbb362b99b5cfc2b10dd347a1a2ab8863b3a0e53da3d938c1e7c5f09998f748a790f6547ea9f73bcb7c23a96c9aab16de723e80fb66072db93a79097fc2f21f0511e7087736fb3442db1d94f869f473297541a77cf88f0c3e49a7d4fbec36bf4dcf11ea0d7c231b93febc485e1bdea74063ede00eb92f2801b1b21d6eb372c80a0de1354d833e400b2db6f5035c992f120e51c5708cb92b98c2c0701b8066ed8611127407309358227e0493c76806e5d48f83b099c0dbbee8eae6da1f2ea3cdf33fab6c7089a56b88b9513f015eecb6a8e1c9799f6cdf12fb7e70f9358f6f1dfa455f426a2763a2c97114c8f34a37353a7bf8ce780c9d9d80bf5b4047c44dbdb711035eabb639fa5d70ac1790d7501f5228b9c6513989c7f2275eeac54d04808f641dc6017900dd81d455e8a5731863509fd81a529a9d0bd1a468cecabf81547989b9dc547ba8098c4fa6c0712f6cda521ce2bbfa84a2367e8083e50494e66f5bbc32372fc10a5ba1f30a7b009ba4c9eb4dc6ae9f57f92cf924f1e0c3d0ca989e07692ecf6f93a2c4d9c3760c3');
INSERT INTO public.reports VALUES ('cleanup', '{"ran_at":"2026-12-25T18:44:58.442Z","removed":{"artifacts":0,"uploads":0,"approvals":0,"sessions":0,"events":0},"audit_flaw":null}');
INSERT INTO public.schedules VALUES ('847f11526b1d4bf489422355cd15fc80', 'default', 'default', 1798772400000, 0, 1, 1798224299875, '\xb639c3096afbc42549dffdef3a7840bbc56dd648ce23fa0f3bc625bd5aaa8483ae832739d946a5b66cac0ab0b8c24c4e7c7b054d2c97c3707daf03a19ee254a2f17dde2c6a19d0d67a297d3afd1e176a90e06f36328f5ed0590297d685a94053064f4cc1fc5df56fb509e332a9a0660b18f11c71ab2903880e31a33ec15646d4c97213bbc44392b0c468d6bc7b4daa1731ec57cff38e77b14566d6585f860e6691497f34761ee2a88e7178ea110ce16c2ab5ac7beff7d6b74f9bef693c5f43ef93f806027142abd4c8ffcc10eb8c254a9817a4244b5e9c9ea636275416b13ea8382e5b0e11e8ea72fa3559b2be1fb1977ad808df57deca9c4595f5d663b3cad260f8943e58e3e67dee5bbefb9b97863ab010d9654e136b196077ca1e6df1700659f1a857a1e6787d558a1e4d0cb955ebbf26dd48f370157c32dc884e1b8bea75e7ef633dbea4664582591e12708d6380101c3c41f72c06325c1a2c666bab9907360487705feab642d7e8a0822509ab0efad43bf38447b55a46da0e99241794878446c67104aaa50a686b4addd94091841ba4c303f8c9034e045e5a25ffd27db1d50120bf8191444b4fb7a6a1393ffc504eae93249ffeed010ed8bd7c2d8121a0ff1c6e7565a070b8eddcc1b234aa0877d6a5396dd5e32be6704ae512a35ea295463934d03068013f61c019d166147ef893310c9cd621765d3cf248e6b7e0e1a196f5f226687ff64686aaa5b38a04ce09222dace9dfb4a039bd9239471917270a5e3b743485a3dfc38d7ecae10d7a8feeb6a37c');
INSERT INTO public.sessions VALUES ('s-5a6deea36684', 1798224298480, 'default', 'default', 'sample', 1798227898480, '6badc499ffed480e8a7443fcd3419484', 'closed', 'a caller closed it', 1798224299936);
INSERT INTO public.shares VALUES ('2902f38ce43545dfb4068bdfe0bac3a8', 'default', 'default', 's-5a6deea36684', 1798224298480, 'local', 1798224299748, 1798227899748, NULL);
INSERT INTO public.steps VALUES ('default', 's-5a6deea36684', 1798224298480, 2, '16b045c7-7f7c-4e41-ad83-35be80abe152', 2, 1798224299179, 4017, '\xb639c3096afbe7a65cc746883873fd9350b3e9ba9cf75f6acbeea38c6a4d59d522c53ebb48ba3ca70e00489ac919b8fbbfada8da82b925ee99ea0e88aca4bb19eca200c0c8a1b2fea6de7184737562363dcd72804c37d44fcac391bb96ca2dc32d9be1774a9a90b4e14957f85331aa95567f4de74b717d87d489391317a5141852a80dfefe27d6bdae90b7b5d796d0ddc11fb7238ca668a4ed5162302d3fb18cac56868385983884c54ddeb32143d9833e9c49e1a0ddf2740748f6912f4a89bd992556f466f466184fee920fcc479efe83215a690eacfb15a2e1457dd6fd169d6665459179c1e4f9ad4ad7bbfcbbe6974cb93fe766ad0fadc6eed9e6006f7e7abc7fda1a04b05ea79c0fed069cae6305febc5bffd9351028a3bdae96329c5b9487f14c9d21d1fa7cad57dcffadafc293d5eb68c2c90ad17b04b146db8270273b20ff8a931d76896a7306a84f6dd49bb01f7839416051ec6ef6fec5154c11091e28196d69be559baf7e733d9ee6779fedd1fd6f9454377afe4233d5318676b600acf058378e81ec71baa60eef4d644716ced3ba014aacd686806a31e43fe8828c21d7df19d641b7371491dc906cac804c85c036fbcfbe51d0238f91ff3d61c79bdc71d187292113ee13b87fbfaac0e0cddfb6cfe5d0719ba562b9780fbba954dc3a3ec911c90b8a80c649c64aa41df30412904e2aa86e57596a5091071ffc443ecdf4d0379821c9c5825ca5c98defc29bde65fd2b541c27afdfc92b5c1c804bfc60b41caa37dd64ca360df90bd82fa50e0a3bd057b071b518ffa4d460bc155413c951888f4dd578503f15ea9649db394a0adb2d52c84e85c00f8536bb7d3d85dbbea70955ca221da50e3224f6b814433d7636f868cebbe4ed4789c655bf449a34bebcc02c475e3fcfeabd4e5ca4d54b53', '\xb639c3096afbb7c50a9166f02636764a35613471471ec3aa15aae5e50666e50bc6216c2820230e7ca81b417aba83ffb7d706e6a9b0816e771ce9c8cc5f0e349ba6913ce6cfc0104ce3c4fe097a06fa8a11bbfeb7b5da56add818c9cf3b40acc1c569982a8c822897adb3b619d3e0aac8fe8ff768aaeb9033f9f1c188583b8f98d8028c14c1bdebce635e8f4c564e5b254c9f2d4ce54344d47bea68f07e47e78800ddf7a45b09ddadc419b9cd1514be075a54375b381536364c0ec59ad32f95ea734dd9445edd3c103d903ab3e22c32e77a75f261e36cf4ac769239e67b0f81a95b89321855220372d893fd2eaa47e56dbbacae5d468b8e9878b948b9f0734082137791a1e44e9e4cc51728ad802286bb2aea8c9362ef80a4e1a224b45e0488cf9445eb7b7593d52f270d3e577a65cd52041ccfac833ab9bef59b0317e9706c6ba798829f95190225705d4879f604b87ea0ec8197a3e0a96a88f97f343beefb02d4e2ec997f9cee11405a94bc71538c49ba05b9423e3ae077be57bab41f0fc36f60c851b24a7f0d556e0257d25634e1443117f0c38254db1ba52c182b8c01514214ca9fbffdb16f6ee4895fd847ff61abd3e26a9ca548d9764e713e634a3e64bc4bb661cf97f575ab2c2edff8eb9888a0c244bc700ea0f10b6d315271e30faf02eb1455701c7c5f4ee30598b778688c96848158e6cb27aff2fac7debbd740504cd181fedef6664dc38c8b9988f0507590d610cc97af5e94ac48ce84bdb6dc84327a89a49ecd7d1c30c8fcc7d29b4756517487a20d9c60f30a0636d8f3c90d4c7bcc14736e30f44adc405e444fe3aa932a473e4cf838a7f8dc7dfb8742d333ec012dad24e2a910b2d1fb27c69fdde66116b39bfbb157763bd8b61ca96d65b508983fd43d4b898cd900190f9113182dadc94c5f8f7c579e81eaf59e21d63564dbe2fdb1391394a2fc19940ef71b84a304c63a1a73f01e10355ef1f4d4017dfcad5915fe8c8423302eb35661a67c00e3070eed52651f109d63f1e6c2b8daa1505f628c9224dd5587a0569fa5213c8f0721b1d324ac822da70bde48a3b5492bc68978898f70dc1237924a70d847c0c2a374f6a9c923a6217438838547a138d0bfdb25baabe579ae3261b32666d146ceb4b198f48d4ef3f854e105e0f6530a46df19378882811e78578d8877bd9450b635a366f2eb9c903a0ff37daa9c860e957d8749b28504657e0bd223ef5d55d2d7bb980a991e42cff94e04855ffeb257c3d81c34c0c8ffb57b9cbd05f6069474cccf9b21d7fed3aad03032a016facb989b4059bb21c765956f64376911e7653cffff716b60d0eb3a405db40879f8865f44cb7a718c642a95839226a021a807cf9bb0294d5b6eac05881264ab2734ae4e26d3f4c4a685880e96803197003b5172f3207bad3821354555cb38167b3751737b5db497e42c554c29199f0d782df38c48a1d513e62d5d492febaf39d1c39086ec0431b2316963b4931fb8134c6c5aeab3d277bc5472c5c926ad52f7c3b7306eb4d8b9e746908cb742b5c848827a5c39d610f57724acb90d7ee20d9b71887033977ef29521f2903990eefb83fc506434e4ac70863791452949bd936460bb9bb43c4ecd7a64f2f6539ce561b68dc1cbc30ffb09d7b49c49fa860c049ce80445a9dc2a430a317fa68bc92c32fc34234610bf9a2c055b3a2fa2704f4e0c438ecb3da97321ed04452d97b9f8a1c656d6650e8f9009d922e8b8381fe32cc23b7e4a37451f6c6c218bdebfe57bc15e08ba24db7571c6dd496d00bcb5e76012fb895a88f62b8b210828161ceb12bb32379f16bb77b3393ec3e9932a6bda667524db49ec6fed3395d9aae28c8999d5652b72aaa67fd0d11946509219a126574f802592ff9d2ef00d139e97307ee6221e069d167ff96964fda85b336d1abaef8cfd098350e9df65003355662c0058490209a7fc4cd3181ea7521697cc6d83205ee3d914ad56c7630be9122ca657a9e70aa9bb57e60418ba12e2dc3fc19ca3ef11f6bf23c9589b12305aab8ab232eb383360a7beffa1fb6f55a7d12a025fba42fc5898abd0013f3a6918f98759ccf6c92dd3174f8d8007f1c73a5c85c5b07388b1d9d4651763d6d039b188ccfa54ac8c756a3b31314d19b42e2da59be6418289bb0b0512bccfafb936eec453b581ac2570a41c75ff8de61d47fd1be21f7e1f93845e3de52ead32b6ec0549c96e9a67c35d55d004cf9146968880a53b384e5d0c8227c8f52a273c74c5bd91ddd06f59c9aba3170cd599c18d3c51af3e91fa2ca1d45282c750176ebfc7263d04cd912c8e1a23d16f12070f55c8106cf472e50b7049961e565b16d0fc9be9fd93132c3bedbcc168bccb85bf998e58e0ec042de8c5473955c5b159b0fb908a5471c415d402f59a992017a093fca349a64264511a328c4459c61aed', '\xb639c3096afb274857872b65eba19eb209738c3a4dbf63132d280aa5e5561544498278889288bf2d61fda863b0d3df5268304404f4453c8a666773894849ea8a2bec6b24c3fbe9bd59f8c68015329f15f65176cf4b1c4f20005d9268f0047e0c2db0e220874a947f6a4edb84c624fd090db8c517a8e956e72b644a82e9f9f5577a7e015744f0256eb86356b61e345cfbcddb7a344a3c8fdfd480cbc283842a319ff616e10077ab817525fe24527fc286be31f5f7835df4c5f44a1350eb542d5406a5a32d18121d131457505ee163f70e2ff2ad9d46695d2bc9180d778388afe35589c90530ed1a066305823fcef8ac9e0da5823d3094e1c1ab038e21067177e019200627f2292f73fcc58e9d4b430f605d93b0daa793ca423fd9d9d80a7878f8fb9b1dc332b7714bf91ec039d151e1cac07facac31ebe1885937df54930f078c9e0b278025e9b3e60797b463be85516adf47e615eedf72b9003154e5394f2f390feb9648876dc786050da746e4d4e99b92b346eee18383f01febeb517f116f09265b8bd758ea8ba9b95b93c53f574cd6bbb95491bd802958c4cdb399c14fea58e56da652a46e669fe906f7945e5ef7a77aee63319e99e5f6849263892fb07faf8fa09ece914c99a727a570a3865530c654d389772804e892b36a416ccd17a44887e4ceff0b2247f206c2f26b6633d20ee1696cf73ca8446fa26a2008b084641eec32bc53dddde7723f855a7f726aad331822f38db95d07321e279d7f0b32698d6a9122b139825df7bcb76e608314686b1fc00b653a64e61f38623a90d82cef7d47647bffa256427e2be3e255e86c8492eae120e62c348ddb0feef30dc611ab6cdcd04cba84316e6cca66886e1ba9c11ac00a7fd73931ef5d551a5482f00bd70052b62bbaa597fb927fcfe4537ebbe241971a6322bf2e91758016847dde6b2d414104e1c485674a63f434997bc61209f0b4b29273322627e07c72d7a782f64f4d1f99487044de4c41a98c75c6f1cf42a3a2b21199a933c9c2eece627dca99acc836f6dfdc29d04540bfc22ad3bfc77cc05385bdcb33dfdd188deca6985d296ccae4e6c44e2323bd349d327c910b02a1383767dd412f4777668ca689b20b33a09a51098fde7a56ecdee0a710fa32e381ff2d1fa1067b9fd270381acb620ac2f132c4fa69b59e9057560e40c1ee185afc4f855d799a49aca9f7d0643c8705407333a2a7ac26a0dccd52e268acba69fc2d6d4be6a484cd11eb555ddfa2d5a9806c46485c29b4c09f3158373cabd84f2da212b05dd6b4f49171e3d3956d50cfcf96b7384781cbe6a4324f97e7e35f6edeff18e6bdb94ab98ef75fa26528ebb4b8764e085e2a896490a8c1e20c6ec94666a5c52d1b0759a3de379e068db3b31f6884594ae5ed4829c3acf3fab65c1714189876351945a170e062a40e368713a24d1ab57125e770f1a3a55b59ede6b906370a5b0f5478237ea2fd78bc2ab9abe93779da3a3cb7eb66c8f1f9e5179f4cae3cfef700d12ba098306452a3766c5d0cf41a9fb9f1650ec4c701466eac27a36c70c63cd1a9f88ad9030c5d836d8337a4ff0d0d4a45038e32e477d9957c85c12c532677a7ef7853520f13642f3cf98d21f0973d34c47467eef06bf2515ca81d5a1d2b09fa2ce99d8b67d945de1ce869a97372d958270ed0bf7d9725cc3fb7d0e1da603ac0d6d208361f0e1fa3427d3fdb30f7cb4f288b448eeef23bd7c20883812924d4dc2080412f68266abd76a2e1c592dce69481a91ac8b162c7d73697ce6fada25de9c7c8228130b8cfcfd510adb6b131e67bc099c7caa9bbc9d0bce7edeb29be8aa49feaaa3b6a28d67cacaec0300af489e5341c14427d2090dc6b62c2d21a4f7d3034c1b7f025e0f2308f58360ec8fdd8a02621cb01f91c2a06359c2b54df69d7d49072e50562a64e27a299776f881cdad36ba30f591597f73bc41e9fd6c116bd596a95026a3953e2e7c89ea136943d01d75aecb9cd4a7c5393b306f8d588578bdcbdbea328d5e4d1e519600cc6af679b2ff80392e4fbc4c8f52a9777f946d04dd9fcc599ecb35110e07fc84c9c4cd09c6aac45e43c19f4d3846351b1436147315575842a21d51e4a13e45f3f1ec5f83b1953c38bd737ba889ef7720de22c75b4c9703f3d90ef8ca39f3acfe78ea932d77f334ec125c0e0f3b86b457d58467768515f0a23e42731ec0e16e2f2b739634ba88174a8e0ae8b495cd57a84193ce2e9bbddce3197f99facc68cb2c7a2834440ed0fb25cf0abcf77528461502b969dab8f87ff1881d5e845fe403ed9c567d1552294a5eac128dce73ec859c134eec98d3d84902b4e07af12db0c24c268a5e36adc55cf0251110fc51c7ee3709aab84b96143c56004bfebeff369232c77d404dd967adab2c8bbdcdbebddb356ceef4484df717d03e1715f662cf5647223332330e31f5542d4fbf7a62cf9');
INSERT INTO public.steps VALUES ('default', 's-5a6deea36684', 1798224298480, 3, '16b045c7-7f7c-4e41-ad83-35be80abe152', 3, 1798224299296, 3781, '\xb639c3096afbf70a7c6fc51bce02a7f8f29a09be6be8910d77623e31b8bb8c6df44a234e9bb0c77e1f919ba32886d665431051091acdf2c42cfa5398c9e3437ab64abafac71d66653bd975036f378763528a2224a79abfec65207530dcdd6105bd0745e45723f205b8447f5edfe3f13ca3f816e25705ef26e865d02ccc1d91f57df76d052749f8d9dcf53ae031daf52ef36a7c95d4e7a0b67f0e0c4a0d48015b5880704ff9e067d147883d957a4f4cf275553ba8b526bb44a8278d8480523695fcd17fcc66163a88a99a9c3564073a286533973b5c8fc0be13aacdc027ab1e88d826622722e514f6f33cebe6a77fb8ea3d483675c2ec6fcd01ba8c381b2cce0cd0c47d0655ad8fee1bf888a16e499d0b9cac2a2726b6c70e9fb943a34a83f5559ecb254396ac1d8cb17662a85c68ff829f0129ddf409e2dbf4aa937bbbefae3ced468dae40ac7afe58c1ed5ebeb0f213a0e312aeb18700b13b5feff6c6723e708bbb7d71e9ab1b71f20a11957f71f3866e2cb4c8179cbff0bd12131379e06233550f4fce4042ea2a8015e38aafae5e95d76179a5b1f1d7', '\xb639c3096afb97fe9c08bc244b53116370d1e2942faec531aa03c6842a86419c46626149a924a89889a4fba888ccc40b71062f9e1a10a5d4b7d2c43eb6b8ae5bd3d78b33f9e3145f820e35014f170129f4b374f8576f10905b8fced5f29c168a57c9815e7e674cc71347ba16bf00ab6c63522239e4850e5c63b5a255cb674d45ea960bbc2c55114e6a6004beb9ee050e8d8c9a7be0d801d98604db86c807ba69a0904eed2ee9bee763b1637978121aff31e6f5f0ae32f40c0ad390722ec7b38002d751f6bbf562d5cfc08bd727de68dd5f85d310f5a4c919f298e14eea4666a2df87592dfe5b70ff47afd35fbb55213243b5038e214f6ca2f65ba06a9bbf0a4aae728dba0e64309347ae6a2db4f707d897e34bf58613ea95d028b1df5f65c144aac8cff6f2cc46f01592d49d9ede806f124567e0d7eecfb19f3826e1321db3d791ff6aa626b12e18cc32fab8408103642d8ea8e0f6c33fbe0269cc22175a20eb275dc935f1b7d08057f6a20f2db9233ac1791f347ee74b5cf5ce0d6a187551c7ec307949b819dabc463722824c7cba7100b7d34071b84a9c9bba18a970adf5cc57459fadbb68eaa2406579bab209a265d5d08e60e4ef121fab04895b5e6a777c4e5b8d9ac837d0cb8834b3892abc3a64ad48f614024efacd0506f975d2b142ac7f77f22ba35d09a254bb3846ffff7135be2cd87fce7380e61ee4f97345f7012f2bb9e310a73f7ee93066bfd7a1ae2fc7f9fada25d545d0414cf0b53dde123335368f347b1315e40e2e0099d491a81804d4042ae1fec760c66e50617e142e4831402330bb0883253ebf7b644c5c35bd5e89fcc636eb2128656add8ca191e540dd108b6374399298b17f8e938ac094451103214e7bd12ae900fe8111ef3dca282c21557de7f060e590010a38e2615edcd657aa4ea20b4d72ae0614303dfeb91d0b75d4f823f9b26910593585004fff33c988016173328b80b4f5942ce273c048ecb98e8f3a9819445bf05a16ac23391418a8730a915972b04e43b979a2b375c00d0503ccbe0e980e4e4e2b92d17f382672bab8fc4f8e474ab3bc4cd85bbdba4f443b50d6134a1abadde6531db6b240a71549436d4d425d839dfb86e608e012e76d3794131441b6c62494745ae14493cb6042a56728ec18237152d229c794c2ad878d4a7af434695ec4cdc2bf5eb78fe518e20ad07695592226effc983d2df779db9a3650dfd8467c694563a3a0e9e72aa1d388fe227d5bbe263fc4f790ae8a3367d002bc3fe6532ef65ecd7a7838b965c6f0b7c165d9a80a123de3d7c38b759340bdf5236cc3419a6e2080e0bf41856cdeb654aaffb3f63c4c18f27867c98bb0ad2a72ccbf37153121dd019f8d978f4dd73c85346bcf639b6c85282a5ab35f32336742384a2e17911ef72e192df903bcf787eb209d21031e372421e09ec67c5375299d9179fb9910df4ba07b88948c0dfc82dc37902e4e2302f53ddff6c6d269fc1b6dcbb985889d178eb9a5974d5a466740e81d68349ddff2c886ada8bd464ca4b6f8e4ada90d0c030da749d5f4f24cf25c748f2781baa1908f87eeb0e27b4803759e2fa274815887e5e9e5726db9a1d0cd127c206513647090c2ed1e7cb06a5afaf604a684b5537fad0e2acb3279152dd072d89335e62f937332e6ca68f9b98debebb5ffe32cbf6e3a64aea7d144ccd01a54b7408d923cbf433d50ac175abf1eb483891e938458283425c8fd059a4d82f5cef022364582a59e94f1fddf91870fc8db3c9cf2cf577fcf8007034dbbcf2d09cb2cc4c6fb6f58014458f43c9028c4f0d84528bf3c6eb60153d33526c13683eb0666fca641987625a9eb1bbad691967d2cbe14825b74998fec677cdb0f555ea4bf0b1e753d0948211da0c9833da3f6255ff4de78d0b942429e2e84cbae052647973e81d4249a1308f6410a70d4eb2554b0e1184aa1db0b663d79bd58c690fd2d20ffdea75291f3886fba3f8c01b7111d5916522975e1d9a7c44c1dc00eda18e6a4742fb2a8cca8e65fb11a4063c67f0448d8f84ef49177fba6c67f9425e83e5e2c84052b4354ec79194c429617acf32a059cc77a32a7cd1eabd0212c0b10dbfd365fa651c8e0bde3e89c47a326608053ffbdd59f35b1ff73dbe4b34062f36567b4c2964c616ffe6ae1c56ec2c461b204d3e5b1b0500425e1c88a2892596cafa1755d65a9c9d0641e911a27deb9cd866038031c4a6ae91dbc9a8209a4f1fe71111d0fdc578f48ac367cb6b0bbb8139801bbebedcaf5b141dc058055fee65092915f2ab025ebcf7f8fcc2d194e872100ec63bb1c28e91aeee66fa561d8346906098fca01799d96fa153a3ab4ab9003712225489760c936516d66a4c2a39b5c4a0c9ab7d695908f5d2d2ea8257a6bc0f863f6863d8910f28f443385c5c7ae296bff3e44cda2eeb63248ff405e267f24e5a7c642de7c1a1fbf9734', '\xb639c3096afb94b8ff0abfde5ec01a1189490ffcd235fa5c447a533ba30c1d4c6082371f37d1bdbe4b6008345d8d14e0b15af75dac80911392428719d7b2f9c9a72e751f84c2a046cc62b2806f8831910b0409973802cef1ea8241b5a54ebf56a34a08676ebdf28e759b38d184d779214d8a3b8991cbf1db29c5e85004973108b897e6a14cd40909f6a9081bb085ea13c989487fd5c512257ac75c48b22bf62b841ade6b42ba054772b6ca76915a1f500f2e99a7fcbe8064a24c73b1cb1c9ce53af6e865c56848be48b40719e895b5e2a1b14527783324ac18ee3c84a7185b5552b7f30187de7ef810ce8b7e5102977ce1704011039dacd4082b0734cef649878202a497fdc37063649d1ca806480882c2005f9dd7b8403b66376d9c37c7b444e7f928d44eb7eb45d3c639257f5e31c0376c4370e56b983bb7dfe3266b790018f7aa7b415f3dd160d9535eb1ea466f768cee2e09eddcf5718a17af98d3564a77c248d3aa93a9550fc2ccc8336fe853af80be588ee3adf2b023afc223e71e1482a6520dc9787556fa9cf5dbb3f34e6b74a09938e75e99fabb355cbba3fe493b74f21079cbc0c6317d0d167e5445e79a9b47790658fe02e9a8e430a3879cce00c4fd3f4d62300972b1ede3e6e3e06c5d61ce209687a681ba914eb61b8e703ab3012599d6bc572b756c697c36023e5219175b5c74e61f1d6bee641c2232c527e279cf5f3bb979ceae95b28d697e67bbecaf49402c80020c4fec31729a76d5cf1b3867ef3146da1b3f49f02b2b850d3a33f9789dde63a916852ba3dc117cf8f688f06b72b436d2aab25b2c3bd51d5bc1cd75a8ea17c8018440e8f6e33f91d4abed0272d668cd57c15a7815789642e229591292581d4c5412bdf094f5203a2d5d3ed469350fc414a6930c2d198dc5a5cff58d227da4999ca6f26bae3f312057453a032eb88eb63f67df1eeb5501ec481e9539a40e47150506a493ead391f15348d648a43a6aeecc47e684887106679633be8b904261180953eed8fb7ec4500ac0c165f45419ae45ac48e7eae20fe943d63e8c0068868e6e981bc805abd833846fcdeaf5e63d1c5b28919d01e362ce47a4de03729a74a41c19280472ae44ff9e2cec265045811dd6e44ba9e4e708ccdc00ac81d22411a57e5a0d49166c83dedfecace2806a6d8e154738c818d15b58f97a7162c3fcc02b9219aa6d2da0e45eb81a274f2f590970cf4042c3ec8e46f5d1670c5238db8d7b336142ccc9dfcb73fa7f4ea8d4bf723e7cc06fe75aa0cb63d599b00c0c22cbe4d9cdcb61810da2e6376ac74c4873a61e97ccbd578a2c16f02bd53220de7cd891f67664aa2dd0ea236cdaff823c79760221dab2eff6df1614bb1a959b2773364b3a3bac6ed66c485b64f96a9df0f8b61e577047bd32d9ca74b8d649f3a7ace13abd0b0dbca62461978a6abd0f50ce30223993e510490838ef17bc947ad0fc344315d2f13dbf7a56edefb36e2359349c37fa674e8c48a93d831132ea8c680aad6436096d1a887ca3dc782367e492fa7280c6d58ef3e2310023b26026e2c46b9d465d6a72a6e3a09e8835d20f066dedb049f6f3672fbc33a7a30bf8b73947d1c7866bc8175e0f7277063954e019428810014c388db4aeae7c3958ecfe6ac79df4ac152ce5a882ce58044fe3728d89a35a0a1d6ec123650ad801297a26177e599be1f9bed503b01a4c66992bc647c723821559aea76b82feaa0b506365d4dea8c258ace411adec18d73135a46920006badac7e5de603c4fc18e74a5922135e48e690a306097ed0415772a7601fa56fff67a753a26f83e7379236628061ac542c7f27ad4009e172d0f72c70c5b752f264a8ca4c063cb0bd652fca5784ec30e80a6af10f5756eecc4dbd722e33495e66ab93b9387339d3308a382e4ca350b2b0310b8361305d1264c687ee4419466ba3c534be73a537a5aef75db8a1c8a0136750c46277f8f3b0c9ca67069957e1159a6f2d12ec465bed70dcfa2a10154b49dac7556947a635f17113d03f2979388b3256bd1894b63a65ffc0e7adb4cf087ff747c2e4c7cf3efc882b0ffde5b51e78dc897a73d94b455eb93a342758ac09dee1be89c4cacb3c4f384af65ba7a4111994746365f9baf0096b0feed05a447326bd0bbeb8c950f7943b099d3930aab94e56ad78cd09779e84a7db1a02ee7d4ed74de18ddd5ee082c0d7dfd7d2d129fd017e3e8abf57541c69841b0cb0b79a7849fbabfa968d5d0b1a433a51a49d7c6d0158743fceef57f94970df3da2b41debde62ead3d32747e00547893012e336cf9c94e92e8609b2bd34e0c3e7bab86a20889c4c997f8d0d562fbf147867fbcc725efce1a5aa17d1f8fabac31520d66aeaf712fb6b49f2b8540369cafea9ff0b79feec3f4a37197a9353b5a560d37515ca9f85f11cdb722198f417a9ac8cb1ed9917fc82e28b01db8f95d97f');
INSERT INTO public.steps VALUES ('default', 's-5a6deea36684', 1798224298480, 1, '16b045c7-7f7c-4e41-ad83-35be80abe152', 1, 1798224299061, 3423, '\xb639c3096afb7c8d990c62bde16d56455a81d535f8d2c1f8f9b4af767ef23a1524eeaa6b4da50aa94ccd86a3becc63108c4fdd28b3709afa56f8fda7dba463a6817888fd1619e5cb9b90e3c4a7f863bdcef4baa10b7bd2c2ea28de530157b050e294fb215893dbb3656ccca7d05b28378240995df18006d2457d1a986bb352115a5b634563902bf36647f43a8ee00b371af76ac94d55bfa3c91dd9c506c77d18bc88793706ccd6b35383f121ac3946dac8bb89e23464e2fcfbb5855fd1e2504cc22b176989267aeac9c466da89fa58fe8c042ba17247cb99fc287dfcb6eaaa559362a8c5f93df14a26a0e876836492745af873df567dc477300a5be1e405a2cf387c3f6e9df98fe6a6294686786451690a56a702de1882199d6148747a7b24090cb97073c7755c3ffc10fcb59b661400b3c04d40cd3e6a1ad6f3f90d38a1e39462bea63dc5b0c7fb4b40e151ff4f3f22b0818a9967edb9321bedd396408946dc44e949af8a236c69c9303d8fb95e0689f499e3d6811c065a0076bcc73a27a5a56c7ff84b49c71a666f52ba394f7f16bc99195efd11bc5e596b4414712446e083a14f1b6f7ffb0d51b0b76ba0e937be3a1f7f4efc20c4567495667e55f07602f4dbe7522607fe0aa53d9da28026c579178acbc904c6df4f8cfabf89d104a656559bf5649f569588b0a54bdabded188e5b34adebb77b2d73a1566b9a24739b889622366f885fa2dab44aaa22767af0d97eddef7121097092858dfaab2e3fff837dd886c51cfc989759c95f4f478459', '\xb639c3096afbebdfb4ce7f0106412e01fa08f501c4446d7e0a336c663cc1290310438a79d85829362870d533258139009ac1f9a71f9663cac88da8e292abe332cab15bd1ff72be70b299dbc6c2f1e529cb664f384327d9fde4137f20271ca304b26727117bf75a2b2b62bcb67be956b400f9f560299a0a1461d1d6cb3401ae42d13eddb927b6d61a40c9c8816823efbf9ec034bdb5587d129a63949aa294ab2fd12aa5051e46ac42acd8cb6f62a3048b56a4fd9a4205e83fb2edf4e1fdf0447991f25b56e43c9d27ac4deb9f03a23902a62579645fb88bbc345410e5e28020e17dfd236e25c1a3b56d31df7cadae0002d8741031e71d44e711068c4d071fb127348ae1a327a87cfc519af2b2e5182171eb231fb6807f6e20a8db0c762ca396d6d628a14afd206e143f31e739913b9ed6a41a0b42507e047c421ba83a7093d567efbfba91f6abb4126bc7afead79106123ede27e077993000f3cd1584b0f9a8c31902041575de54e1b794d3b18c51b16ebb74b8ea398d32458c49aed64c8cbe5b27e0556a20e350eab9491dd2244a666cc10afdfee77233842f5c7ae52b84dc650535354ce4f9fcf66503270964d985ca9e656582aa173a0ad21e10778360b1f27aa69b1016d1228e8e5b8c8deac49a6b9e91b2ff00c4483c796e74fcbd7298b8f1f6df1c450d195e028e023c0ae9fbcb2d680ef7cc0fe6ac6632e7feb543c2c2c51229e4cc089cacf976c3add7992959fb59cccd36c449949e6f826b427e04ca547c0d223f150d5f7f584322ab0bbaf8126b7f15b23d73ce75efabede103d95d9e7ebb0aa02d3f83dc0c6324f53413572adf0f817348a6d2f15ce3a1218727b83059e0e42a788babc8a3b50ecedaf4b65fe81387527034254b3d7efad5fe5626d4a80a604e703289a5caec04443926add2ee065cfe9b5cc6a0d4cccb30183cc4d68208562d843033adaba8fa1ee6bb387d3fb6a667e5ab1d435e92aaf3df1a337d1d3e1a0c92c8875ce93e901bbd05aee48369a312c7d94379b82a5a19e9ecc171633815feda648ea2f6425530f773797635454020703b997b4be727618d63449ae35ce6782004f59b1c374185cc837486e7148cbb5874c8ec341e97bd2900546b1f8be39367a124d6585227e144c66b1e9bcb37cc2e7b78ca3958f1cbe449132bc358da935a65e402d029d6a78436c8142762781c191cec34164ac06e1936f2b969ee29e2360be51794c4ec8b8f08689388aff481de15e16c9794bba178052b59bb7df65b935fb9e674a52908edb907b1b3b245cd17f4e8371809ada0c66ee9a64ccf89b40799a88ae850a166a69ceb6b2a6f5134586de3e31da877c3326a7cc127cc3edc6e6ad395b52a2b7909abb7cd6e64f12332a1d8599a13e9ef45336736457db029654b1ba727bb8e7c901825ae5325c0b014f8586516c70321d6c1e9e558a8469562e30a3bdcc3b108b132f1afaac50f414cd17e7f2abc7346223a431a77a4efd76d45484a6c8313d54d0a9f4a2cbc89d4ce459e4d08841d2c199c55ec0718ede6eaa0e9759f0472748b4a3f48fa304bc9f0bf48cb9823fbdd6b74948b819953f925a3dec83e4b9f589ed2367ac014790431c228f83f9003d37968b323c42888cf7dd353dd5fea495dd7b7a92e841db30690a5e26b29e3c991375f21196db346618fac8d9bdd5e375bae901fe232d0e0b5f2161ce45b38f836dc0dc7ad98a60dadb32a65715fbcb44c83048d56163a8d3d4beb903818', '\xb639c3096afbe92f1146bf29edef22e8a5ff58c3f855b6e06cc4913f9b35f0ff41a83d0b44d5ed943a26bbc09620158efb0482502247cf666135be2a8a50b01c7793c0f8286ac939b7649e74803877b80084ed23f1e85f0af38a20482a00e41a9000f0e55fe7b4d98f98d2e308fb70ac6c1d25de24594554771554db188fe7872d93a91d540395b6c28592b8d3a7902b5fc08c182c516f35494fdc16e9f2606617a52d5da3634a42758606afd71abf595a61516196709820f40697e3d55927080babf229f869dcf069e03b852721ab8e39cb735a7ea347607e98aaf12a44d2c21f7c15b045b5ee77c2d4a9f2c19115f876598f8407b3127a587ce0327abb6b1ee7c664dac82e2065e008fd4f31a786139de64c34ab1cfcb5d2d04a6d0805504bc4cbcf5dd965d01872fe58103de97fe40ae2d90247985869b7857f63cb8a387f55a07788d858e1fe3b3ca798b3d1096a84e36cfd209ae5c54da7fc2d7098a32ab00551af5b4de9d8949bf83942d0677494dec2a2019aa6d15e17110f4a4f65b31deafc07d94da9ffd41efbffa5a8830b4edb6a3f805211be6ffb1c5a0c404af90fdf52f225163a26e66c00fcc47798874f243f118720ab50b86e4fd9b258fbf66af8491a60769f53303ab2a58c9ef2f642f15915ed1e99caaa6b2703dd7d442e04bb1c9cc809126c7a66fa791e0289074f63d6a3ab1d333868a318284ab55ffd211446ad7a9f875c53c71af5e8495798ffa81bcd996eea99d34f004ac7070fd5f5ee0134b4d96d67dbd1dbe8e7554be91230e48fcadccb28a2e8de2ad7fb9ed2a1f0a4100163574a898089acd66a0ce16c1fd65572098b970b28b92d23b51cfc27edb6181ce55b32620a29762e1f84415bd99161e88f2d2e99c7944d5a950166ce787da540209343f55ccbeafb1c33d95847c4123c8b4b86e631641a6b69f62d220e9a0b08d60a8157b4b72c1369de6fa1a21b6d987483265aa1854e536ed14d90313f2d9f16b3c41271c009489361c305c820cb2ad366eaea178147421d6bf6541610b6f13cca6d2fc54ff101691da25a8e09eab5bb91aa0fe68c0a202921ba3737a1d044f947bc7367672e8df2cc256e8d13302e6af4094f02bb090247b413f4cbd6f36b7ae271ba9fe9eec64b623fb908ee0881a63d80fb824d8ba99c6e2773e2f779728565d74d7a6d1d9b7786da09bf0199615e6722ceaad58fd4b5e710b33906d07c69b12d1a7f3395329763a31a98478e33f8ae18bcaa671f2142bb27e3b0fa1b479f99ef935e25ea3c7ef290332dc363ed9fae5a76ce2f807e41235ddeb616a52c32f8bdd0bae936c72191e3e07ea64e608ace6fb37e28c15575bc7d6637dde5cfe5be3c0983ed680fb056097dc9cb0f63a49f324b68588fedb43ea7de45c19c0b61a15bb10d6d8188e691045c1292eb2166f2565a05ceef39b3099d4f813b651b31f4af2c56fe486565a455fcba27487793b8a2fae184311d30a60c6c33ee5299ac0e39adff497882c7fb15a6e6dbccf0dc686a4777d43db2c1ef64b478bca338c8e4756d579bd07872e10a7bb8854305141b1a2aa03e3e3f67caac0fc2acd9aa333f4aad356ba82facd40714f5923feab4838f21c78404c378c3ba6f29df2f915f250a6079278441ce86087bd1080255a121a2314506daf6f5d9964c16e4f163978a190dc095773090c640bbcf13934bcd9668e7de02f7e9e6f2afabcbafbfd5f3e85cdc5797eafedf840509d25182a2efc850d34d5bcb9941fc6b683ec999faa61baf07fba67b7e4ad4a211d389684b5b3c970fd2ed998753c3df2da529c34ad89843448dfda337e0755ba12a64e0a41c122423fc1eca0c1904e4c65fbbf33a4b86c4d93f5dab6516d5a5355574553661383b348c83b8cd8e3ae8907940d1bf218eae4d1e6ab3ec6de9eb463a241e1d022bed40bf9cce047ae13cb6af31f047a18182712d3de68f9ec7fb0154a9baf6c2c7cc8d3a6744404f7f89990e1216ab700cb34fb575cc1c08dc4c4e31ce07016d47f2c0866e6a7ad0bd0748eff1f2922cc9dd2f21c0e05843878ff3c8fa1192bccbfa19c5425e1ef89569c2e1113b07ea8755bee74e390a909414667495cd9a416fb2ff398fb221f6cf11be11ae6c505a48085767577e2a9e668970b6c4619a6c13aef28474a80c80915ca890b9d2da5596ba178c1de78560caeb6112fec8816bd9185dd832ae4439a4f98f57d03818286b85fcf12f3b64426ef8296353c9f2e94accb3731c3b17b65dfd3457ed3b4f1032f62ec472e40d8d059ebc8a0e18a1f11f529dc0887b5803e2bccd5fbaf48df3d35e9359a6cd714e3aa43d517ef118468717ed5ca0b679b93dc7b99351a9cf57d0a78d1be3b4adcc1a25453c5806919a92e2e407698c257a34dc843b941e57cc7aaf95edf0b6f31eb01d8a60c07bfbb310e94262e076d1');
INSERT INTO public.vault VALUES ('persona', 'default', '', 0, 'east', 1798224298458, '{"server":"http://proxy.test:8080","description":"","has_username":false,"has_password":false}', '\xb639c3096afbc9fba050d381b8e8b28ae5bcee52f9f436c15c82b46cb29a6bfd251afd95eae3040036855ee1a5');
INSERT INTO public.vault VALUES ('profile', 'default', '', 0, 'shop', 1798224299532, '{"domains":["127.0.0.1"],"origins":["http://127.0.0.1:43937"],"cookies":1,"local_storage_items":1,"session_storage_items":1,"indexed_db_records":1,"tabs":0,"earliest_expiry":null,"saved_by":"local","saved_from_session_id":"s-5a6deea36684"}', '\xb639c3096afbe1ef4befdd2973fb3fe46d3c65cd6b90db3c671347057bcdabf88ee3bf7cc8677708419c5412b5856f97825eed0f7df90013ca832bfbf1f9d38fafe18aa5fed5bedb4336a8aaaf5cffb84fc7cf2bd1e5d019a4092a32b3525e706e51f10e205f48f1c81801dd63e2b01ae3611ad3f74c966bb55da43f8b5c32662dc2241c0665e56c6bb321c41c4b3c133dda597ea4d2120311958e5465f0604dff3c93d3a1c906ee20cb0a5966f13ac1c52c77bf18da39747aaac8935d77b02e47206036f35746ef7d2192e4c7c02596fef38b2ed278402fb6fe684683fdc5962299b92f307e6ced2c598f808185c62a288d2e674f050998592e6e8854220d83eeb5d7ef280a39f52c3ff68e5ef2cac744e7ad502968da9a98967aa5814781ca6840fa481194dcebbb08a8c5b037a956964114b4a95c8368019e93c61c04dd9409077810961fd7b1d8ffe5b00294c554aec0410e913bc25eb06cd969d66dfb024ac6e711b87daa19243b4c973abf2291b752826ddced3f155dd1ed280565d486c4144675d64cdf9b880a9d18b7e23a88541f76c1abbee675789882b70673ba5fd1857283f09dff2a6c9c334e3e6062e17870545f619978fa9df57118f571c504bc5a7db384fc4b2790d266b6fbaed040ba23b37a77bf0278de51ad6e0563f18ffb2cb50949750c71c5031d21');
INSERT INTO public.vault VALUES ('state', 'default', 's-5a6deea36684', 1798224298480, 'cart', 1798224299731, '{"domains":["127.0.0.1"],"origins":["http://127.0.0.1:43937"],"cookies":1,"local_storage_items":1,"session_storage_items":1,"indexed_db_records":1,"tabs":0,"earliest_expiry":null,"saved_by":"local","saved_from_session_id":"s-5a6deea36684","policy":"default","auth_profile":null}', '\xb639c3096afbc6ff316f04df1b2fe2830bae447bbabf7fda3704b7cbb7ca84c588704be06c5ad5de62adc10c79af793b96612843fb2434bfb57e65be74267bd2d9b49ea8ad9cbd4835981c1caa473309c8961c1e2e83e657dabf4163a79b44cff023a6b60ee883eb0302a52e4d4d8c39653897a2a553a2498adc009c97ce71ac31d49c8bbd667817dc5421ecfe71146f1eef382c94650e3ac3a744b7ab24340a9b4f75b30b016be926074d692491a3f6fdf7dd63d7c8143c179a04c003b985942eb42284aaa20a9ce15682e0f6e69f4080f7cd0f3fa028fd5a4a53721c74ec39f18486f91dab7c8c6e80bc549cb20ded2593fdbcb545e86e7060b591c308fce2689df32701d03c1f5bfb6d843c85c00a8c29a9d89cffd101dcebd59d78e5eea406a74079342ecde4c965c79687d70e1f56ae4efa69a56e5f9f25aef83b829915838997fd40c037efc58a66af37549355b5f5127780823f25926e16e9b445e32ea318d350225997fea7fc6a27f0315b31b44ffa1203f1f61fda31337cf2e8c5be3a033f6a49d5ab86c92f670eba3e95d2fba4528583967e25c50d9ebe29d41560e2d93478912cd522701569137590beedb4311055ed1819fb4a39195297469246e27a62836b6adcc69f946f888692fe86440bd4acfa52c6a7948fafc865b78f97b63585038f2a52f35c3ccd2d');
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
