//! Unattended work: models that drive a session, as runs, jobs and schedules.
//!
//! ```text
//! Task --Agents::start--> Run --Agents::advance--> Models::ask --> Tools::call, as the caller
//! ```

mod jobs;
mod models;
mod run;
mod schedules;
mod task;
mod text;

pub use jobs::{Jobs, Kind, Workers};
pub use models::{AuthMode, Bridge, ModelSettings, Models, Provider, VendorSettings};
pub use run::{Agents, Run, Status, Step};
pub use schedules::{Authors, Signed, Standing, schedule_schema};
pub use task::Task;

use self::models::Usage;
