//! A sealed file: pieces, each sealed to its file and its offset, after four bytes of its length.

use futures::{Stream, StreamExt, TryStreamExt, stream};

use crate::Store;
use crate::error::{Error, Result};

const PIECE_BYTES: usize = 1024 * 1024;
const LENGTH_BYTES: usize = 4;

fn place(id: &str, offset: i64) -> String {
    format!("artifact {id} {offset}")
}

impl Store {
    /// Gives the size of what it sealed.
    pub(super) async fn write_sealed(
        &self,
        id: &str,
        bytes: impl Stream<Item = Result<Vec<u8>>>,
    ) -> Result<i64> {
        let mut size = 0;
        let pieces = bytes.flat_map(|bytes| {
            stream::iter(match bytes {
                Ok(bytes) => bytes.chunks(PIECE_BYTES).map(|it| Ok(it.to_vec())).collect(),
                Err(cause) => vec![Err(cause)],
            })
        });
        let sealed = pieces.map(|piece| {
            let (piece, place) = (piece?, place(id, size));
            size += piece.len() as i64;
            let sealed = self.keys.seal(&place, piece)?;
            Ok([&(sealed.len() as u32).to_be_bytes()[..], &sealed].concat())
        });
        self.files.write(id, sealed).await?;
        Ok(size)
    }

    pub(super) async fn read_sealed(
        &self,
        id: String,
        size: i64,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        let mut file = self.files.open(&id).await?;
        let length = if size > 0 { file.read(LENGTH_BYTES).await? } else { Vec::new() };
        let start = (file, length, 0, self.keys.clone(), id);
        Ok(stream::try_unfold(start, move |(mut file, length, offset, keys, id)| async move {
            if offset >= size {
                return Ok(None);
            }
            let length = u32::from_be_bytes(length.try_into().map_err(|_| Error::Unsealed)?);
            let length = (length as usize).min(2 * PIECE_BYTES);
            // The next piece's length comes along, which saves a bucket a request.
            let mut sealed = file.read(length + LENGTH_BYTES).await?;
            let next_length = sealed.split_off(length.min(sealed.len()));
            let piece = keys.open(&place(&id, offset), &sealed)?;
            let next = (file, next_length, offset + piece.len() as i64, keys, id);
            Ok(Some((piece, next)))
        }))
    }

    /// Gives false if the current key had sealed it already.
    pub(crate) async fn reseal_file(&self, id: &str, size: i64) -> Result<bool> {
        let current = self.keys.current_id();
        let start = self.files.open(id).await?.read(LENGTH_BYTES + current.len()).await?;
        if start.get(LENGTH_BYTES..) == Some(current) {
            return Ok(false);
        }
        self.write_sealed(id, self.read_sealed(id.to_owned(), size).await?).await?;
        self.remove_if_forgotten(id).await?;
        Ok(true)
    }

    /// Writes a file, reads it and removes it.
    pub(crate) async fn try_files(&self) -> Result<()> {
        let id = crate::fresh_id();
        let size = self.write_sealed(&id, stream::iter([Ok(vec![0])])).await?;
        let read = async { self.read_sealed(id.clone(), size).await?.try_concat().await };
        read.await.and(self.files.remove(&id).await)
    }
}
