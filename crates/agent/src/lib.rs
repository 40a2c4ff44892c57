//! Unattended work: models that drive a session, as runs, jobs and schedules.
//!
//! ```text
//! Task --Agents::start--> Run --Agents::advance--> Models::ask --> Tools::call, as the caller
//! ```

mod jobs;
mod models;
mod operations;
mod run;
mod schedules;
mod task;
mod text;

pub use jobs::{Jobs, Workers};
pub use models::{AuthMode, Bridge, ModelSettings, Models, Provider, VendorSettings};
pub use operations::{AgentServices, operations};
pub use run::{Agents, Run, RunRequest, RunView, START_RUN, Status, StepView};
pub use schedules::{AuthorStatus, Authors, ScheduleId, Schedules, Signed, Triggered};
use task::Task;

use self::models::Usage;
