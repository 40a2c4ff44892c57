//! Commands that measure a page or read its scripts, under the Diagnostics grant.

use std::time::Duration;

use super::{choices, parameters};

/// The largest file that a diagnostic command writes: a heap snapshot.
pub const MAX_CAPTURE_BYTES: u64 = 2_000_000_000;
/// How long a browser may work on one diagnostic command.
pub const DIAGNOSIS_DEADLINE: Duration = Duration::from_secs(300);

parameters! {
    /// Answers with `file`.
    HeapSnapshot {}

    HeapDiff {
        ..
        /// A snapshot's file name. Default: the one before after
        before: Option<String>,
        /// Default: the last
        after: Option<String>,
    }

    CollectGarbage {}

    /// `stop` answers with `file`, as it does for the next two.
    CpuProfile {
        action: RecordAction,
        ..
        /// With start: when it stops by itself. Default 60
        seconds: Option<usize>,
    }

    PerformanceTrace {
        action: RecordAction,
        ..
        /// With start: when it stops by itself. Default 60
        seconds: Option<usize>,
    }

    Coverage {
        action: RecordAction,
        ..
        /// With start: when it stops by itself. Default 60
        seconds: Option<usize>,
    }

    WebVitals {}

    ListScripts {
        ..
        /// Part of the URL
        filter: Option<String>,
    }

    ReadScript {
        /// Its number in the list
        script: u64,
        ..
        line: Option<usize>,
        column: Option<usize>,
    }

    SearchScripts {
        text: String,
        ..
        /// Part of the URL
        filter: Option<String>,
    }
}

choices! {
    RecordAction "lowercase" { Start, Stop }
}
