// A real OpenID Connect provider on loopback, for the gateway's tests.
//
//   node provider.js GATEWAY_URL
//
// It prints its issuer. A person signs in under any name, and is in the group of that name. Besides
// the provider's own routes:
//
//   POST /test/sign    {header, claims, key}: a token as no sound provider would make it
//   POST /test/rotate  replaces the signing key
//   GET  /test/fetches how often the keys were fetched

import { createHmac, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";
import Provider from "oidc-provider";

const gateway = process.argv[2];
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
// By name, so that a browser takes it for another site than the gateway.
const issuer = `http://localhost:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;

function start() {
  const kid = randomUUID();
  const pair = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...pair.privateKey.export({ format: "jwk" }), kid }] },
    cookies: { keys: [kid] },
    clients: [
      { client_id: "dashboard", client_secret: "s3cret+/ =", redirect_uris: [`${gateway}/ui/auth/callback`] },
      { client_id: "robots", client_secret: "robots", grant_types: ["client_credentials"], response_types: [] },
    ],
    pkce: { required: () => true },
    claims: { openid: ["sub"], groups: ["groups"] },
    conformIdTokenClaims: false,
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, groups: [sub] }) }),
    extraTokenClaims: (_, token) => ({ groups: [token.clientId] }),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }),
      },
    },
  });
  return { kid, ...pair, provider, serve: provider.callback() };
}

let current = start();
let fetches = 0;

/** @param {any} asked */
function forge({ header, claims, key }) {
  const head = { alg: "RS256", kid: current.kid, ...header };
  const signed = [head, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const { privateKey } = key === "another" ? generateKeyPairSync("rsa", { modulusLength: 2048 }) : current;
  const publicKey = current.publicKey.export({ format: "pem", type: "spki" });
  if (head.alg === "none") return `${signed}.`;
  if (head.alg === "HS256") return `${signed}.${createHmac("sha256", publicKey).update(signed).digest("base64url")}`;
  return `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
}

/** @type {import("node:http").RequestListener} */
async function signIn(request, response) {
  if (request.method === "GET") {
    response.setHeader("content-type", "text/html");
    response.end('<form method="post"><label>Name <input name="name"></label><button>Continue</button></form>');
    return;
  }
  const accountId = new URLSearchParams(await text(request)).get("name") ?? "";
  const grant = new current.provider.Grant({ accountId, clientId: "dashboard" });
  grant.addOIDCScope("openid groups");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await current.provider.interactionFinished(request, response, result);
}

server.on("request", async (request, response) => {
  if (request.url === "/jwks") fetches += 1;
  if (request.url === "/test/rotate") current = start();
  if (request.url === "/test/sign") response.end(forge(await json(request)));
  else if (request.url?.startsWith("/test/")) response.end(String(fetches));
  else if (request.url?.startsWith("/interaction/")) signIn(request, response);
  else await current.serve(request, response);
});
console.log(issuer);
