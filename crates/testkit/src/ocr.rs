//! Reading a picture's text, with Tesseract.

pub async fn read_picture(picture: &[u8]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, picture).unwrap();
    let mut tesseract = tokio::process::Command::new("tesseract");
    tesseract.arg(file.path()).args(["stdout", "--psm", "11"]).env("OMP_THREAD_LIMIT", "1");
    String::from_utf8(tesseract.output().await.expect("this test needs Tesseract").stdout).unwrap()
}
