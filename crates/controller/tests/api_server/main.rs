//! The cluster half of Cloche on a real API server, each part under the chart's RBAC. The tests
//! play the kubelet and the browser.

#![expect(clippy::unwrap_used, reason = "all of this is a test, its helpers too")]

mod blocklists;
mod chart;
mod examples;
mod failures;
mod gateway;
mod lifecycle;
mod network_policies;
mod operations;
mod platforms;
mod proxy;
mod queue;
mod secrets;
mod status;
mod suspension;
mod tenants;
mod validation;
mod warm;
