// An OpenID Connect provider, and a portal that signs in with it by `response_mode=form_post`.
//
//   node sign-on.js PROVIDER_ORIGIN PORTAL_ORIGIN PROVIDER_PORT PORTAL_PORT
//
// The provider's own pages take any name and password. The portal's GET /records says who has consented,
// and how many tokens each user has been given.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const [issuer, portal, issuerPort, portalPort] = process.argv.slice(2);
const client = { client_id: "portal", client_secret: randomUUID() };
const redirect_uri = `${portal}/callback`;
/** @type {{consents: string[], tokens: Record<string, number>}} */
const records = { consents: [], tokens: {} };

const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const provider = new Provider(issuer, {
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  clients: [{ ...client, redirect_uris: [redirect_uri] }],
  pkce: { required: () => false },
  // Else a code that has lapsed would be taken for 15 seconds more.
  clockTolerance: 0,
});
provider.proxy = true;
provider.on("grant.saved", (grant) => records.consents.push(String(grant.accountId)));
// Its own pages import a web font from another host.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string") context.body = context.body.replace(/@import url\(.*?\);/g, "");
});

/** @param {string} code */
async function redeem(code) {
  const body = new URLSearchParams({ ...client, grant_type: "authorization_code", code, redirect_uri });
  const response = await fetch(`http://127.0.0.1:${issuerPort}/token`, { method: "POST", body });
  const { id_token, error } = await response.json();
  if (error) return `Failed: ${error}`;
  const { sub } = JSON.parse(Buffer.from(id_token.split(".")[1], "base64url").toString());
  records.tokens[sub] = (records.tokens[sub] ?? 0) + 1;
  return `Signed in as ${sub}, with token ${records.tokens[sub]}`;
}

/** @type {import("node:http").RequestListener} */
async function servePortal(request, response) {
  if (request.url === "/records") {
    response.end(JSON.stringify(records));
  } else if (request.url === "/start" || request.url === "/renew") {
    const query = new URLSearchParams({
      client_id: client.client_id,
      redirect_uri,
      scope: "openid",
      response_type: "code",
      response_mode: "form_post",
      state: randomUUID(),
      ...(request.url === "/renew" && { prompt: "none" }),
    });
    response.writeHead(302, { location: `${issuer}/auth?${query}` }).end();
  } else {
    const code = new URLSearchParams(await text(request)).get("code");
    const status = code ? await redeem(code) : "Signed out";
    response.setHeader("content-type", "text/html");
    response.end(`<title>Portal</title><p>${status}</p><a href="/start">Sign in</a> <a href="/renew">Renew</a>`);
  }
}

createServer(provider.callback()).listen(Number(issuerPort), "127.0.0.1");
createServer(servePortal).listen(Number(portalPort), "127.0.0.1");
