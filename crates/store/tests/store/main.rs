//! The store, on SQLite with a folder and on PostgreSQL with a bucket.

#![allow(clippy::unwrap_used, reason = "tests")]

mod files;
mod filling;
mod jobs;
mod journal;
mod place;
mod pooler;
mod postgres;
mod recorded;
mod records;
mod replicas;
mod rotation;
mod samples;
mod standing;

use place::places;
