//! An S3-compatible bucket.

use std::error::Error as _;
use std::pin::pin;
use std::time::Duration;

use futures::{Stream, TryStreamExt};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::path::Path;
use object_store::{MultipartUpload, ObjectStoreExt, RetryConfig};
use url::Url;

use crate::error::{Error, Result};

/// The least that S3 takes, and the most of a file that is held at once.
const PART_BYTES: usize = 5 * 1024 * 1024;

#[derive(Clone)]
pub struct Bucket {
    client: AmazonS3,
    prefix: Path,
}

impl Bucket {
    /// `url` is `s3://BUCKET/PREFIX`. The rest comes from the `AWS_*` among `variables`.
    pub fn new(url: &str, variables: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let malformed = || Error::Setting("write it as s3://BUCKET or s3://BUCKET/PREFIX".into());
        let is_plain = |url: &Url| {
            url.scheme() == "s3" && url.host_str() == Some(url.authority()) && url.query().is_none()
        };
        let url = Url::parse(url.trim()).ok().filter(is_plain).ok_or_else(malformed)?;
        let prefix = Path::from_url_path(url.path()).map_err(|_| malformed())?;
        let retry_timeout = Duration::from_secs(5);
        let mut builder = AmazonS3Builder::new()
            .with_retry(RetryConfig { max_retries: 3, retry_timeout, ..Default::default() })
            // Not every service has it, and files go one at a time.
            .with_disable_bulk_delete(true);
        for (name, value) in variables {
            let key = name.to_ascii_lowercase().parse();
            if let (true, Ok(key), false) = (name.starts_with("AWS_"), key, value.is_empty()) {
                builder = builder.with_config(key, value.trim());
            }
        }
        check_settings(&builder)?;
        let client = builder.with_bucket_name(url.authority()).build().map_err(failed)?;
        Ok(Self { client, prefix })
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.clone().join(name)
    }

    /// The object appears whole, or not at all.
    pub(super) async fn write(
        &self,
        name: &str,
        bytes: impl Stream<Item = Result<Vec<u8>>>,
    ) -> Result<()> {
        let mut upload = None;
        let written = self.write_parts(&self.path(name), bytes, &mut upload).await;
        if let (Err(_), Some(mut upload)) = (&written, upload) {
            let _ = upload.abort().await;
        }
        written
    }

    async fn write_parts(
        &self,
        path: &Path,
        bytes: impl Stream<Item = Result<Vec<u8>>>,
        upload: &mut Option<Box<dyn MultipartUpload>>,
    ) -> Result<()> {
        let (mut bytes, mut part) = (pin!(bytes), Vec::new());
        while let Some(more) = bytes.try_next().await? {
            part.extend_from_slice(&more);
            if part.len() > PART_BYTES {
                let upload = match upload {
                    Some(upload) => upload,
                    None => upload.insert(self.client.put_multipart(path).await.map_err(failed)?),
                };
                // Some services want parts of one size.
                let rest = part.split_off(PART_BYTES);
                upload.put_part(std::mem::replace(&mut part, rest).into()).await.map_err(failed)?;
            }
        }
        let Some(upload) = upload else {
            return self.client.put(path, part.into()).await.map(drop).map_err(failed);
        };
        upload.put_part(part.into()).await.map_err(failed)?;
        upload.complete().await.map(drop).map_err(failed)
    }

    /// Gives fewer bytes where the object ends.
    pub(super) async fn read(&self, name: &str, start: u64, length: u64) -> Result<Vec<u8>> {
        match self.client.get_range(&self.path(name), start..start + length).await {
            Err(object_store::Error::NotFound { .. }) => Err(Error::FileMissing),
            // S3 tells only those who may list the bucket that an object is missing.
            Err(object_store::Error::PermissionDenied { path, .. }) => {
                Err(Error::FileRefused(path))
            }
            read => read.map(Vec::from).map_err(failed),
        }
    }

    pub(super) async fn remove(&self, name: &str) -> Result<()> {
        match self.client.delete(&self.path(name)).await {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            removed => removed.map_err(failed),
        }
    }
}

/// Without credentials the client would ask the node's metadata address, unbidden.
fn check_settings(builder: &AmazonS3Builder) -> Result<()> {
    use AmazonS3ConfigKey::*;
    let sources: [&[AmazonS3ConfigKey]; 5] = [
        &[AccessKeyId, SecretAccessKey],
        &[WebIdentityTokenFile, RoleArn],
        &[ContainerCredentialsFullUri, ContainerAuthorizationTokenFile],
        &[ContainerCredentialsRelativeUri],
        &[MetadataEndpoint],
    ];
    let value = |key: &AmazonS3ConfigKey| builder.get_config_value(key);
    if !sources.iter().any(|keys| keys.iter().all(|key| value(key).is_some())) {
        return Err(Error::Setting(
            "it has no credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the \
             pod a role"
                .into(),
        ));
    }
    let Some(endpoint) = value(&S3Endpoint).or_else(|| value(&Endpoint)) else { return Ok(()) };
    let plain = value(&Client(object_store::ClientConfigKey::AllowHttp));
    match Url::parse(&endpoint).as_ref().map(Url::scheme) {
        Ok("https") => Ok(()),
        Ok("http") if plain.is_some_and(|it| it != "false") => Ok(()),
        _ => Err(Error::Setting(
            "AWS_ENDPOINT_URL must start with https://, or with http:// under AWS_ALLOW_HTTP=true"
                .into(),
        )),
    }
}

/// Only the innermost error says such things as "Connection refused".
fn failed(error: object_store::Error) -> Error {
    let said = error.to_string();
    let innermost = std::iter::successors(error.source(), |&cause| cause.source()).last();
    match innermost.map(ToString::to_string).filter(|cause| !said.contains(cause)) {
        Some(cause) => Error::Bucket(format!("{said}: {cause}")),
        None => Error::Bucket(said),
    }
}
