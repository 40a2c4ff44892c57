//! Getting Chromium on a machine that has none. The download comes from a server on loopback.

use std::io::{Cursor, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use aws_lc_rs::digest::{SHA256, digest};
use cloche_setup::Build;
use cloche_testkit::{Gateway, Site, cloche, http};
use serde_json::json;
use url::Url;
use zip::write::SimpleFileOptions;

use crate::operations::serve;

/// Laid out as Google's, with `script` as its program.
fn archive(script: &str) -> (Build, Vec<u8>) {
    let pinned = Build::pinned().unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let executable = SimpleFileOptions::default().unix_permissions(0o755);
    zip.start_file(format!("{}/chrome-headless-shell", pinned.name()), executable).unwrap();
    write!(zip, "#!/bin/sh\n{script}\n").unwrap();
    let bytes = zip.finish().unwrap().into_inner();
    let sha256 = hex::encode(digest(&SHA256, &bytes));
    (Build { bytes: bytes.len() as u64, sha256, ..pinned }, bytes)
}

async fn mirror(bytes: Vec<u8>) -> Url {
    drop(http());
    let Build { platform, .. } = Build::pinned().unwrap();
    let path = format!("/cft/{{version}}/{platform}/chrome-headless-shell-{platform}.zip");
    let routes = axum::Router::new().route(&path, axum::routing::get(async move || bytes));
    format!("{}/cft/", serve(routes).await).parse().unwrap()
}

fn put_script(folder: &Path, name: &str, script: &str) {
    std::fs::write(folder.join(name), format!("#!/bin/sh\n{script}\n")).unwrap();
    std::fs::set_permissions(folder.join(name), PermissionsExt::from_mode(0o755)).unwrap();
}

fn real_shell() -> String {
    let program = which::which("chromium-headless-shell").unwrap();
    format!("PATH=/usr/bin:/bin exec {} \"$@\"", program.display())
}

/// Ubuntu's two ways to its snap.
fn path_with_only_a_snap() -> tempfile::TempDir {
    let path = tempfile::tempdir().unwrap();
    put_script(path.path(), "snap", "exit 1");
    symlink("snap", path.path().join("chromium")).unwrap();
    put_script(path.path(), "chromium-browser", "exec /snap/bin/chromium \"$@\"");
    path
}

async fn assert_browses(variables: &[(&str, &str)]) -> String {
    let site = Site::start();
    let gateway = Gateway::start_with(&["--allow", &site.host()], variables);
    gateway.open(json!({ "start_url": site.url("/sink/page") })).await;
    assert_eq!(site.recorded("sink").await, ["GET /sink/page"]);
    gateway.log()
}

#[tokio::test]
async fn a_download_with_the_right_digest_is_cached_and_browses_in_place_of_a_snap() {
    let (cache, path) = (tempfile::tempdir().unwrap(), path_with_only_a_snap());
    let (build, bytes) = archive(&real_shell());
    let (mirror, folder) = (mirror(bytes).await, cache.path().join("cloche"));
    let (one, other) =
        tokio::join!(build.install(Some(&mirror), &folder), build.install(Some(&mirror), &folder));
    let program = one.unwrap();
    assert_eq!((&program, folder.read_dir().unwrap().count()), (&other.unwrap(), 1));
    let [cache, path] = [&cache, &path].map(|it| it.path().to_str().unwrap());
    let variables = [
        ("XDG_CACHE_HOME", cache),
        ("PATH", path),
        ("CLOCHE_CHROMIUM_MIRROR", "http://127.0.0.1:1"),
    ];
    assert!(assert_browses(&variables).await.contains(program.to_str().unwrap()));
}

#[tokio::test]
async fn a_download_that_is_changed_cut_too_long_or_unusable_leaves_nothing() {
    let cache = tempfile::tempdir().unwrap();
    let (build, bytes) = archive("echo 'libnss3.so: cannot open shared object file' >&2; exit 127");
    for (served, says) in [
        (bytes.iter().rev().copied().collect(), "SHA-256"),
        (bytes[..100].to_vec(), "SHA-256"),
        (bytes.repeat(2), "larger"),
        (bytes, "libnss3.so"),
    ] {
        let refusal = build.install(Some(&mirror(served).await), cache.path()).await.unwrap_err();
        assert!(format!("{refusal:#}").contains(says), "{refusal:#}");
        assert_eq!(cache.path().read_dir().unwrap().count(), 0);
    }
}

#[tokio::test]
async fn with_no_package_the_binary_says_what_it_downloads_and_takes_only_the_pinned_archive() {
    let (cache, path) = (tempfile::tempdir().unwrap(), path_with_only_a_snap());
    let mirror = mirror(archive(&real_shell()).1).await;
    let mut serve = tokio::process::Command::from(cloche());
    serve.args(["serve", "--listen=127.0.0.1:0", "--chromium-mirror", mirror.as_str()]);
    let serve = serve
        .env_remove("CLOCHE_CHROMIUM")
        .env("PATH", path.path())
        .env("XDG_CACHE_HOME", cache.path());
    let output = serve.output().await.unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    for part in ["this machine has none", "Downloading Chrome for Testing", "SHA-256", "--chromium"]
    {
        assert!(!output.status.success() && said.contains(part), "{said}");
    }
    assert_eq!(cache.path().join("cloche").read_dir().unwrap().count(), 0);
}

/// The tests run on Debian. Scripts stand in for apt-get and sudo.
#[tokio::test]
async fn on_debian_the_package_is_installed_after_the_command_is_shown() {
    let (cache, path) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let folder = path.path().to_str().unwrap();
    put_script(path.path(), "packaged", &real_shell());
    put_script(path.path(), "sudo", "shift; exec \"$@\"");
    let install = format!("/bin/cp {folder}/packaged {folder}/chromium-headless-shell");
    put_script(
        path.path(),
        "apt-get",
        &format!("echo Progress; case \"$*\" in *headless*) {install};; esac"),
    );
    let cache = cache.path().to_str().unwrap();
    let log = assert_browses(&[
        ("XDG_CACHE_HOME", cache),
        ("PATH", folder),
        ("CLOCHE_CHROMIUM_MIRROR", "http://127.0.0.1:1"),
    ])
    .await;
    assert!(log.contains("install chromium-headless-shell chromium-sandbox\nProgress"), "{log}");
}

/// The script says what Debian's Chromium does in an unprivileged container.
#[tokio::test]
async fn a_sandbox_that_gets_no_namespace_is_named_as_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let complaint = "echo 'Failed to move to new namespace: Operation not permitted' >&2; exit 1";
    put_script(folder.path(), "chromium", complaint);
    let mut doctor = tokio::process::Command::from(cloche());
    doctor.arg("doctor").env("CLOCHE_DATA_DIR", folder.path().join("data"));
    let output = doctor.env("CLOCHE_CHROMIUM", folder.path().join("chromium")).output().await;
    let said = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(said.contains("its sandbox cannot start"), "{said}");
}
