//! A state crosses the link in pieces.

use serde::{Deserialize, Serialize};

use super::{MAX_STATE_BYTES, SavedState};
use crate::commands::{Restore, SaveState};
use crate::{Code, FILE_CHUNK_BYTES, Failure, Notice, Report};

const ATTEMPTS: usize = 3;

/// The output of `Cloche.saveState`.
#[derive(Default, Serialize, Deserialize)]
pub struct Piece {
    piece: String,
    total: usize,
    /// Counts the times that the state was taken. Pieces of two takes do not go together.
    take: u64,
}

impl Piece {
    /// Empty if no piece of the text begins at `offset`.
    pub fn of(text: &str, take: u64, offset: usize) -> Self {
        let rest = text.get(offset..).unwrap_or_default();
        let piece = rest[..rest.floor_char_boundary(FILE_CHUNK_BYTES)].to_owned();
        Self { piece, total: text.len(), take }
    }
}

impl SavedState {
    /// Takes a browser's state, and the notices of what could not be saved.
    pub async fn take<Answer: Future<Output = Result<(Piece, Report), Failure>>>(
        mut run: impl FnMut(SaveState) -> Answer,
    ) -> Result<(Self, Vec<Notice>), Failure> {
        let garbled = || Failure::new(Code::Internal, "the browser's saved state is garbled.");
        for _ in 0..ATTEMPTS {
            let (mut text, mut notices, mut first_take) = (String::new(), Vec::new(), None);
            loop {
                let (Piece { piece, total, take }, report) =
                    run(SaveState { offset: text.len() }).await?;
                if *first_take.get_or_insert(take) != take {
                    break;
                }
                let is_short =
                    piece.len() < FILE_CHUNK_BYTES / 2 && text.len() + piece.len() < total;
                if is_short || total > MAX_STATE_BYTES {
                    return Err(garbled());
                }
                text.push_str(&piece);
                notices.extend(report.notices);
                if text.len() >= total {
                    return Ok((Self::from_json(text.as_bytes())?, notices));
                }
            }
        }
        Err(Failure::new(Code::Unavailable, "other calls keep saving this session. Try again."))
    }

    /// To be sent in order. The response to the last one has the notices.
    pub fn restore_pieces(&self) -> Vec<Restore> {
        let (text, mut pieces, mut offset) = (self.to_json(), Vec::new(), 0);
        while offset < text.len() {
            let piece = Piece::of(&text, 0, offset).piece;
            let end = offset + piece.len();
            pieces.push(Restore { offset, piece, last: end == text.len() });
            offset = end;
        }
        pieces
    }
}
