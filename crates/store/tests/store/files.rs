//! Sealed files, in a folder and in a bucket.

use cloche_store::{Bucket, Error};
use cloche_testkit::servers::S3;
use futures::{StreamExt, stream};

use crate::filling::*;
use crate::place::Place;
use crate::places;

#[tokio::test]
async fn a_file_of_any_size_is_kept_sealed_and_whole_or_not_at_all() {
    // Three parts of an upload, each with other bytes.
    let large = Vec::from_iter((0..1_000_000).flat_map(|it| format!("plain{it:06}").into_bytes()));
    for place in places().await {
        let (one, other) = (place.open().await, place.open().await);
        one.ping().await.unwrap();
        let pieces = stream::iter([Ok(large.clone()), Err(std::io::Error::other("cut"))]);
        let pieces = pieces.then(async |piece| {
            assert!(other.is_keeping_files_of("browser").await.unwrap());
            piece
        });
        let cut = one.keep_artifact(&file("large"), pieces, u64::MAX).await;
        assert!(matches!(cut, Err(Error::Source(_))) && place.files().is_empty(), "{cut:?}");

        for (name, bytes) in [("large", &large[..]), ("empty", b""), ("small", b"plain")] {
            keep(&one, name, bytes).await.unwrap();
            keep(&other, name, b"a second copy").await.unwrap();
            assert!(read(&other, "s", name).await.unwrap().unwrap() == bytes, "{name}");
        }
        assert!(!other.is_keeping_files_of("browser").await.unwrap());
        let files = place.files();
        let is_plain = |file: &Vec<u8>| file.windows(5).take(1000).any(|it| it == b"plain");
        assert!(files.len() == 3 && !files.iter().any(is_plain));

        let last = stream::iter([Ok(b"last".to_vec())]);
        one.keep_artifact(&file("last"), last, 1_000_000).await.unwrap();
        assert!(read(&one, "s", "large").await.unwrap().is_none());
        assert_eq!(place.files().len(), 3);
        place.sql("UPDATE artifacts SET id = 'abc' WHERE name = 'last'").await;
        assert!(matches!(read(&one, "s", "last").await, Err(Error::FileMissing)));
    }
}

#[tokio::test]
async fn a_bucket_that_is_set_up_wrongly_is_explained_without_its_secret() {
    let with = |name: &str, value: &str| {
        let mut variables = S3::shared().env();
        variables.iter_mut().filter(|it| it.0 == name).for_each(|it| it.1 = value.into());
        variables
    };
    for (name, value, cause) in [
        ("CLOCHE_ARTIFACTS_URL", "https://bucket/", "write it as s3://"),
        ("CLOCHE_ARTIFACTS_URL", "s3://key:secret@bucket", "write it as s3://"),
        ("AWS_ALLOW_HTTP", "", "AWS_ALLOW_HTTP=true"),
        ("AWS_ACCESS_KEY_ID", "", "no credentials"),
    ] {
        let variables = with(name, value);
        let owned = variables.iter().map(|(name, value)| (name.to_string(), value.clone()));
        let refusal = Bucket::new(&variables[0].1, owned).err().unwrap().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    let place =
        Place { bucket: Some(with("AWS_SECRET_ACCESS_KEY", "hunter2")), ..Place::new(None) };
    let store = place.open().await;
    let refusal = store.ping().await.unwrap_err().to_string();
    assert!(refusal.contains("SignatureDoesNotMatch") && !refusal.contains("hunter2"), "{refusal}");
    assert!(keep(&store, "file", b"bytes").await.is_err());
    assert!(read(&store, "s", "file").await.unwrap().is_none());
}
