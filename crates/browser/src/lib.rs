//! All that runs beside Chromium.
