//! Saved logins, emulation and traces.

mod emulation;
mod playwright;
mod restoring;
mod rig;
mod saving;
mod site;
mod traces;
