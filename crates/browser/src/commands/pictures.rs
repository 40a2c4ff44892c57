//! Screenshots, and printing to PDF.

use chromiumoxide_cdp::cdp::browser_protocol::page::PrintToPdfParams;
use cloche_protocol::commands::{PrintPdf, Screenshot};
use cloche_protocol::outputs::Picture;
use cloche_protocol::{Code, Failure, Report};

use crate::driver::{Handler, Step};
use crate::files::Kind;
use crate::page::{Page, covered, render, save_capture, take_picture};
use crate::secrets::{ContentKind, refused_after_secret, scrub_download};
use crate::text::field;
use crate::{Done, Result, documents};

impl Handler for Screenshot {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done<Picture>> {
        take_picture(page, self, ContentKind::Picture).await
    }
}

impl Handler for PrintPdf {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done> {
        let Self { landscape } = self;
        if page.policy.redaction.screenshots {
            let problem = "redaction.screenshots is on, and the images in a PDF cannot be checked. Take a screenshot.";
            return Err(Failure::new(Code::BlockedByPolicy, problem));
        }
        let top = page.top().await?;
        let command = PrintToPdfParams {
            landscape: Some(landscape),
            print_background: Some(true),
            ..PrintToPdfParams::default()
        };
        let printed = covered(page, ContentKind::Picture, |page| {
            let (session, command) = (top.session.clone(), command.clone());
            Box::pin(async move { render(page, &session, command).await })
        })
        .await?;
        let file = save_capture(page, "page", "pdf", field(&printed, "data"))?;
        if let Err(failure) = check_printed(page, &file.name).await {
            page.browser.update(|state| state.files.remove(&file.name));
            return Err(failure);
        }
        Ok(Report { file: Some(file), ..Report::default() }.into())
    }
}

/// A PDF also holds what no cover reaches, such as the page's address.
async fn check_printed(page: &Page<'_>, name: &str) -> Result<()> {
    let path = page.browser.read(|state| state.files.path(name, &[Kind::Whole]))?;
    let redactor = page.browser.redactor(ContentKind::Granted).distinctive();
    scrub_download(&path, &redactor)?;
    if page.has_used_secret()
        && let Ok(text) = documents::text_of(&path, page.navigation_timeout()).await
        && redactor.holds_secret(&text)
    {
        return Err(refused_after_secret("the printed page would show it", "Take a screenshot"));
    }
    Ok(())
}
