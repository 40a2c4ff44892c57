//! Commands on the session's own files. A name is never a path.

use super::parameters;

parameters! {
    /// Answers the open file chooser, or `target`: a file input, or a control that opens a chooser.
    Upload {
        /// Names of staged or downloaded files
        paths: Vec<String>,
        ..
        target: Option<String>,
    }

    /// Stages a file in pieces. The piece at offset 0 starts a new file, and the reply's `file`
    /// gives the name for the later pieces, which may differ from the one asked for. The file can
    /// be used once a piece has come with `last`.
    WriteFile {
        name: String,
        offset: u64,
        base64: String,
        last: bool,
    }

    /// Names the files that the store has under this session's id, so that no new one takes a name.
    /// Those in `own` are this session's, and are asked for when a command needs them.
    ReserveFiles {
        own: Vec<String>,
        others: Vec<String>,
    }

    /// Brings back one of those, in pieces.
    RestoreFile {
        name: String,
        offset: u64,
        base64: String,
        last: bool,
        ..
        /// Its text may be read, and no more.
        read_only: bool,
    }

    /// Answers with `file`, and the next piece from `offset`.
    ReadFile {
        name: String,
        offset: u64,
        ..
        /// For a file that may not be fetched, to keep it for the session's next browser.
        read_only: bool,
    }

    ListDownloads {}
}
