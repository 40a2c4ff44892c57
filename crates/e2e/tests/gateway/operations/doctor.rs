//! `cloche doctor` on this machine, and at addresses where no gateway is.

use axum::Router;
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::get;

use cloche_testkit::servers::free_port;

use super::{doctor, serve};

#[tokio::test]
async fn the_doctor_passes_this_machine_by_a_real_session_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (path, data) = (folder.path().to_str().unwrap(), folder.path().join("data"));
    let variables = [("TMPDIR", path), ("CLOCHE_DATA_DIR", data.to_str().unwrap())];
    let found = ["an allowed page loaded", "did not reach it", "was closed", "Failures: 0."];
    doctor("", &variables, 0, &found).await;
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}

#[tokio::test]
async fn the_doctor_says_how_to_fix_a_broken_machine_or_address() {
    let missing = ["FAIL  Chromium", "warn  OCR", "Install tesseract-ocr"];
    doctor("--chromium none", &[("PATH", "/nowhere")], 1, &missing).await;
    let broken = ["FAIL  data folder", "--data-dir", "FAIL  session"];
    doctor("--chromium false --data-dir /dev/null/data", &[], 1, &broken).await;
    doctor("--url gateway", &[], 2, &["--url"]).await;
    doctor("--cluster", &[("KUBECONFIG", "/nowhere")], 1, &["Set KUBECONFIG"]).await;

    let error = r#"{"error": {"message": "\u001b[2J\nok    forged"}}"#;
    let others = Router::new()
        .route("/site/readyz", get("<h1>Welcome</h1>"))
        .route("/login/readyz", get(Redirect::temporary("/sign-in")))
        .route("/proxy/readyz", get(StatusCode::BAD_GATEWAY))
        .route("/hostile/readyz", get((StatusCode::BAD_REQUEST, error)));
    let others = serve(others).await;
    for (url, says) in [
        (format!("http://127.0.0.1:{}", free_port()), "that the gateway runs"),
        (format!("{others}/site"), "the gateway's own address"),
        (format!("{others}/login"), "a sign-in page"),
        (format!("{others}/proxy"), "does not reach it"),
        (format!("{others}/hostile"), "gateway:  [2J ok    forged"),
    ] {
        doctor(&format!("--url {url}"), &[], 1, &["FAIL  gateway", says]).await;
    }
}
