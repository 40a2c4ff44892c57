//! Downloads, PDFs and uploads.

use cloche_testkit::ref_of;
use serde_json::json;

use crate::page::{NO_GRANT, holds};

const FILE_TEXT: &str = "id,total\n1,42\n";

on_both_browsers! {
    async fn a_download_is_named_and_can_be_fetched(page) {
        holds(&page.click(&page.go("/download").await, "Get report").await, &["Download:", "report.csv", "/artifacts/"]);
        assert_eq!(page.fetch("report.csv").await.text().await.unwrap(), FILE_TEXT);
        holds(&page.go("/file?name=..%2F..%2Fbig.bin&size=3000000").await, &["big.bin"]);
        let shown = page.show(r#"<a download="late.txt" href="/delayed?seconds=0.6">Late</a>
            <button onclick="Object.assign(document.createElement('a'), {download: 'made.txt', href: window.URL.createObjectURL(new Blob(['made']))}).click()">Make</button>"#).await;
        holds(&page.click(&shown, "Late").await, &["/late.txt"]);
        holds(&page.click(&shown, "Make").await, &["/made.txt"]);
        holds(&page.ok("read", json!({ "file": "made.txt" })).await, &["\nmade"]);
    }

    async fn a_download_past_the_limit_is_stopped(page) {
        holds(&page.go("/file?name=huge.bin&size=5000000000").await, &["huge.bin", "limit_exceeded", "100 MiB"]);
        assert_eq!(page.fetch("huge.bin").await.status(), 404);
    }

    async fn a_pdf_can_be_read_and_fetched(page) {
        holds(&page.go("/invoice.pdf").await, &["invoice.pdf", "browser_read"]);
        holds(&page.ok("read", json!({})).await, &["Invoice total 42.00"]);
        assert_eq!(page.fetch("invoice.pdf").await.status(), 200);
        page.go("/file?name=broken.pdf&size=999").await;
        holds(&page.fails("read", json!({}), "not_actionable").await, &["damaged"]);
        page.go("/basic").await;
        holds(&page.ok("read", json!({})).await, &["# Basic controls"]);
    }

    async fn without_the_grant_nothing_downloads_and_a_pdf_is_only_read(page, NO_GRANT) {
        holds(&page.click(&page.go("/download").await, "Get report").await, &["report.csv", "Downloads is not in actions.grants"]);
        assert_eq!(page.fetch("report.csv").await.status(), 404);
        page.go("/invoice.pdf").await;
        holds(&page.ok("read", json!({})).await, &["Invoice total 42.00"]);
        assert_eq!(page.fetch("invoice.pdf").await.status(), 404);
    }

    async fn staged_and_downloaded_files_upload_through_any_chooser(page) {
        page.ok("stage_file", json!({ "name": "staged.csv", "text": FILE_TEXT })).await;
        page.go("/report.csv").await;
        let shown = page.go("/upload").await;
        holds(&page.click(&shown, "hidden input").await, &["browser_file_upload"]);
        page.ok("file_upload", json!({ "paths": ["staged.csv"] })).await;
        page.site.passes("upload-hidden").await;
        page.ok("file_upload", json!({ "paths": ["report.csv"], "target": ref_of(&shown, "detached input") })).await;
        page.site.passes("upload-detached").await;
        page.ok("file_upload", json!({ "paths": ["report.csv"], "target": "#file" })).await;
        page.records("upload-hidden", json!([FILE_TEXT, FILE_TEXT])).await;
    }

    async fn no_path_on_a_server_is_uploaded(page) {
        page.go("/upload").await;
        for path in ["/etc/passwd", "../profile/Default/Preferences", ".."] {
            page.fails("file_upload", json!({ "paths": [path], "target": "#file" }), "not_found").await;
            page.fails("read", json!({ "file": path }), "not_found").await;
        }
        assert_eq!(page.recorded("upload-hidden").await, json!([]));
    }
}
