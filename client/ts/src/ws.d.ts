// The package's own types would bring Node's globals into code that must also run in a browser.
declare module "ws" {
  export const WebSocket: new (url: string) => import("./api/options.js").Socket;
}
