package adminhttp

// maxScrapes is how many requests for /metrics are served at once: several monitors' worth. More get 503.
const maxScrapes = 8
