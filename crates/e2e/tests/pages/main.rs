//! What an agent sees and does in real pages. Every test runs on the headless shell and on full
//! Chromium, the second through nginx with HTTP/2. It asks the site's server, not Cloche, what happened.

#![allow(clippy::unwrap_used, reason = "in a test, a panic is the report")]

/// Declares tests that run once on each browser, with an open session as `$page`.
macro_rules! on_both_browsers {
    ($(async fn $name:ident($page:ident $(, $spec:expr)?) $body:block)*) => {$(
        mod $name {
            #[allow(unused_imports)]
            use super::*;

            async fn check(program: &str) {
                let spec = [$($spec,)? crate::page::EVERY_GRANT][0];
                let $page = &crate::page::Page::open(program, spec).await;
                $body
            }

            #[tokio::test]
            async fn shell() {
                check(crate::page::SHELL).await;
            }

            #[tokio::test]
            async fn full() {
                check(crate::page::FULL).await;
            }
        }
    )*};
}

/// Declares tests of a browser with no gateway, which run once on each `$program`.
macro_rules! on_both_programs {
    ($(async fn $name:ident($program:ident) $body:block)*) => {$(
        mod $name {
            #[allow(unused_imports)]
            use super::*;

            async fn check($program: &str) $body

            #[tokio::test(flavor = "multi_thread")]
            async fn shell() {
                check(crate::page::SHELL).await;
            }

            #[tokio::test(flavor = "multi_thread")]
            async fn full() {
                check(crate::page::FULL).await;
            }
        }
    )*};
}

mod agreement;
mod applications;
mod bare_browser;
mod by_hand;
mod clicking;
mod confirming;
mod diagnostics;
mod documents;
mod emulation;
mod endpoint;
mod faults;
mod files;
mod grants;
mod happenings;
mod leaks;
mod live;
mod logins;
mod meaning;
mod moving;
mod obstacles;
mod page;
mod pictures;
mod raw;
mod reading;
mod responses;
mod secrets;
mod settling;
mod snapshots;
mod tickets;
mod typing;
mod writes;
