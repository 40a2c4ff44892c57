//! `/ui/novnc/`: the modules of a noVNC that is installed on this machine. Cloche ships none of it.

use std::path::{Path, PathBuf};

use axum::extract;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::error::no_route;

const VARIABLE: &str = "CLOCHE_NOVNC_DIR";
const DEBIAN_FOLDER: &str = "/usr/share/novnc";

pub(super) async fn module(extract::Path(path): extract::Path<String>) -> Response {
    let folder = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty());
    let folder = folder.map_or_else(|| DEBIAN_FOLDER.into(), PathBuf::from);
    let Some(file) = locate(&folder, &path) else { return no_route().await.into_response() };
    match tokio::fs::read(file).await {
        Ok(code) => {
            ([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], code).into_response()
        }
        Err(_) => no_route().await.into_response(),
    }
}

/// Anyone may ask, so only plain names of scripts in the library's two folders pass.
fn locate(folder: &Path, path: &str) -> Option<PathBuf> {
    let is_plain = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    };
    let is_library = path.starts_with("core/") || path.starts_with("vendor/");
    (is_library && path.ends_with(".js") && path.split('/').all(is_plain))
        .then(|| folder.join(path))
}
