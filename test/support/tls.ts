import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "./helpers.ts";

/** A certificate that is its own authority, as no public one has signed it. The tests' PATH holds no openssl. */
export function privateCertificate(name: string) {
  const folder = temporaryFolder();
  const [path, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2".split(" ");
  const subject = ["-subj", `/CN=${name}`, "-addext", `subjectAltName=DNS:${name}`];
  execFileSync("openssl", [...request, ...subject, "-keyout", key, "-out", path], {
    env: { PATH: "/usr/bin:/usr/local/bin:/opt/homebrew/bin" },
    stdio: "ignore",
  });
  return { path, cert: readFileSync(path), key: readFileSync(key) };
}
