//! Unattended work: models that drive a session, as runs, jobs and schedules.
//!
//! ```text
//! Task --Agents::start--> Run --Agents::advance--> Models::ask --> Tools::call, as the caller
//! ```

mod models;
mod run;
mod task;
mod text;

pub use models::{AuthMode, Bridge, ModelSettings, Models, Provider, Usage, VendorSettings};
pub use run::{Agents, Run, Status, Step};
pub use task::Task;
