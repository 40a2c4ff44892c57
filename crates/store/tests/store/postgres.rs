//! What only PostgreSQL has: TLS, a password, and a server that can stop.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_store::{Event, Verdict};
use cloche_testkit::servers::Postgres;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use crate::filling::events;
use crate::place::{KEY, Place};

fn authority() -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, "Test authority");
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

fn pem(kind: &str, der: &[u8]) -> String {
    format!("-----BEGIN {kind}-----\n{}\n-----END {kind}-----\n", STANDARD.encode(der))
}

async fn refusal(url: String) -> String {
    Place::new(Some(url)).open_under(KEY).await.err().unwrap().to_string()
}

#[tokio::test]
async fn a_server_is_checked_by_its_certificate_and_its_outage_heals_with_no_restart() {
    let (trusted, key) = (authority(), KeyPair::generate().unwrap());
    let certificate = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    let certificate = certificate.signed_by(&key, &trusted).unwrap();
    let certificate = pem("CERTIFICATE", certificate.der());
    let key = pem("PRIVATE KEY", &key.serialize_der());
    let mut server = Postgres::start(Some((&certificate, &key)));
    let (database, root) = (server.database(), tempfile::NamedTempFile::new().unwrap());
    let url = format!("{database}?sslmode=verify-full&sslrootcert={}", root.path().display());

    std::fs::write(&root, pem("CERTIFICATE", authority().der())).unwrap();
    assert!(refusal(url.clone()).await.contains("invalid peer certificate"));
    std::fs::write(&root, pem("CERTIFICATE", trusted.der())).unwrap();
    let said = refusal(url.replace(Postgres::PASSWORD, "hunter2")).await;
    assert!(said.contains("password authentication failed") && !said.contains("hunter2"), "{said}");
    let plain = format!("{}?sslmode=require", Postgres::shared().database());
    assert!(refusal(plain).await.contains("does not support TLS"));

    let place = Place::new(Some(url));
    let store = place.open().await;
    store.record(vec![Event::new("test", "before")]).await.unwrap();
    server.crash();
    store.note(Event::new("test", "noted"));
    for _ in 0..2 {
        let cause = store.record(vec![Event::new("test", "refused")]).await.unwrap_err().in_brief();
        assert!(["the database cannot be reached", "the database is restarting"].contains(&cause));
    }
    server.come_back();
    store.record(vec![Event::new("test", "after")]).await.unwrap();
    let kept = Vec::from_iter(events(&store, "test").await.into_iter().map(|it| it.status));
    assert_eq!(kept, ["before", "noted", "after"]);
    assert!(matches!(place.verify(KEY).await, Verdict::Whole { last: 3, .. }));
}
