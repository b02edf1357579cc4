pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Usage(String),
    #[error("could not connect to browser: {0}")]
    Connect(String),
    #[error("no page target found on port {0}")]
    NoPage(u16),
    #[error("lost the connection to the browser: {0}")]
    Disconnected(String),
    #[error("the page did not answer in time")]
    Silent,
    /// As when the page is reloaded under a request.
    #[error("the browser refused a request: {0}")]
    Refused(String),
    #[error("the page raised an error: {0}")]
    Thrown(String),
    #[error("the page's answer has an unexpected shape: {0}")]
    Shape(#[from] serde_json::Error),
    #[error("{0}")]
    Failed(String),
    #[error("cannot write the answer: {0}")]
    Output(#[from] std::io::Error),
}
