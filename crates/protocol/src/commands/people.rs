//! Commands for logins, traces and takeover. The gateway sends them, and no batch holds them.

use super::parameters;

parameters! {
    /// While frozen, a browser refuses with `awaits_restore` what its saved state would lack.
    Freeze { frozen: bool, }

    /// Offset 0 takes the state anew.
    SaveState { offset: usize, }

    /// Takes a saved state's JSON text in pieces, and loads it with the `last`.
    Restore {
        offset: usize,
        piece: String,
        last: bool,
    }

    /// Keeps that command from starting, and ends its wait. Input that it has begun goes on.
    Cancel { call_id: String, }

    /// Answers at once with what no reply has told yet, even while another command runs.
    Flush {}

    /// The steps after number `after`.
    ReadTrace { after: u64, }

    /// Asks for a person.
    RequestTakeover { reason: String, }
}
