//! Reads a blocklist from a file or a ConfigMap.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cloche_api::Values;
use cloche_policy::blocklist::{Blocklist, BlocklistSource};
use cloche_policy::secrets::KeyRef;
use flate2::read::MultiGzDecoder;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Api, ResourceExt};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

const API_DEADLINE: Duration = Duration::from_secs(20);
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// One at a time, so that memory holds the text of one list at most.
static PARSING: Semaphore = Semaphore::const_new(1);

/// Where lists can come from.
#[derive(Default)]
pub(super) enum Loader {
    #[default]
    Empty,
    /// With how often they have been replaced.
    Local(Mutex<(Values, u64)>),
    Cluster {
        client: kube::Client,
        folder: Option<PathBuf>,
        stale_after: Duration,
    },
}

pub(super) struct Fault {
    pub problem: String,
    /// How long the list that is loaded may still be trusted.
    pub grace: Duration,
}

fn fault(problem: impl ToString) -> Fault {
    Fault { problem: problem.to_string(), grace: Duration::ZERO }
}

enum Content {
    File(PathBuf),
    Bytes(Vec<u8>),
}

impl Loader {
    /// `version` names the content that was last parsed, so that none is parsed twice. Any other
    /// fault clears it, so that a list that comes back unchanged is loaded again.
    pub async fn load_if_changed(
        &self,
        namespace: &str,
        source: &BlocklistSource,
        version: &mut Option<String>,
    ) -> Result<Option<Blocklist>, Fault> {
        let known = version.take();
        let (current, content) = self.find(namespace, source, known.as_deref()).await?;
        let Some(content) = content.filter(|_| known.as_ref() != Some(&current)) else {
            *version = known;
            return Ok(None);
        };
        let _turn = PARSING.acquire().await;
        let bytes = match content {
            Content::Bytes(bytes) => bytes,
            Content::File(path) => {
                let read = spawn_blocking(|| read_bounded(File::open(path)?));
                read.await.map_err(fault)?.map_err(fault)?
            }
        };
        *version = Some(current);
        spawn_blocking(|| parse(bytes)).await.map_err(fault)?.map(Some)
    }

    /// The source's version, and its content unless that is costly to get and `known` already.
    async fn find(
        &self,
        namespace: &str,
        source: &BlocklistSource,
        known: Option<&str>,
    ) -> Result<(String, Option<Content>), Fault> {
        match (self, source) {
            (Self::Empty, _) => Err(fault("this proxy loads no blocklists")),
            (Self::Local(_), BlocklistSource::File(path)) => file(path.into()).await,
            (Self::Local(held), BlocklistSource::ConfigMap(place)) => {
                let (held, version) = &*held.lock();
                let bytes = held.get(namespace, place).ok_or_else(|| {
                    fault(format!("no policy file holds it in the namespace {namespace:?}"))
                })?;
                let version = version.to_string();
                Ok((
                    version.clone(),
                    (known != Some(&version)).then(|| Content::Bytes(bytes.to_vec())),
                ))
            }
            (Self::Cluster { folder, .. }, BlocklistSource::File(name)) => {
                file(within(folder.as_deref(), name).await?).await
            }
            (Self::Cluster { client, stale_after, .. }, BlocklistSource::ConfigMap(place)) => {
                let api = Api::namespaced(client.clone(), namespace);
                let cause = match timeout(API_DEADLINE, config_map(api, place, known)).await {
                    Ok(Ok(Some(found))) => return Ok(found),
                    Ok(Ok(None)) => return Err(fault("there is no such ConfigMap or key")),
                    Ok(Err(error)) => error.to_string(),
                    Err(elapsed) => elapsed.to_string(),
                };
                tracing::warn!(%source, cause, "cannot read a ConfigMap");
                let problem = "the proxy cannot read ConfigMaps. Its log has the cause".to_owned();
                Err(Fault { problem, grace: *stale_after })
            }
        }
    }
}

/// Follows links first, so that none leads out of the folder.
async fn within(folder: Option<&Path>, name: &str) -> Result<PathBuf, Fault> {
    let folder = folder.ok_or_else(|| {
        fault("the proxy has no blocklist folder. Ask the administrator to mount one")
    })?;
    let folder = tokio::fs::canonicalize(folder).await.map_err(fault)?;
    let path = tokio::fs::canonicalize(folder.join(name)).await.ok();
    let path = path.filter(|path| path.starts_with(&folder));
    path.ok_or_else(|| fault("the proxy's blocklist folder has no such file"))
}

async fn file(path: PathBuf) -> Result<(String, Option<Content>), Fault> {
    let facts = tokio::fs::metadata(&path).await.map_err(fault)?;
    if !facts.is_file() {
        return Err(fault("it is not a file"));
    }
    let version = (facts.ino(), facts.len(), facts.ctime(), facts.ctime_nsec());
    Ok((format!("{version:?}"), Some(Content::File(path))))
}

/// Polls, which needs the right to `get` and not to list or watch.
async fn config_map(
    api: Api<ConfigMap>,
    KeyRef { name, key }: &KeyRef,
    known: Option<&str>,
) -> kube::Result<Option<(String, Option<Content>)>> {
    let Some(head) = api.get_metadata_opt(name).await? else { return Ok(None) };
    if let Some(same) = head.resource_version().filter(|it| Some(it.as_str()) == known) {
        return Ok(Some((same, None)));
    }
    let Some(map) = api.get_opt(name).await? else { return Ok(None) };
    let version = map.resource_version().unwrap_or_default();
    let text = map.data.and_then(|mut data| data.remove(key)).map(String::into_bytes);
    let bytes = text.or_else(|| Some(map.binary_data?.remove(key)?.0));
    Ok(bytes.map(|bytes| (version, Some(Content::Bytes(bytes)))))
}

/// Stops one byte past the limit, which the parser then refuses.
fn read_bounded(from: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(Blocklist::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn parse(mut bytes: Vec<u8>) -> Result<Blocklist, Fault> {
    if bytes.starts_with(&GZIP_MAGIC) {
        bytes = read_bounded(MultiGzDecoder::new(bytes.as_slice()))
            .map_err(|cause| fault(format!("its gzip is damaged ({cause})")))?;
    }
    Blocklist::parse(&bytes).map_err(fault)
}
