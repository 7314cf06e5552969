import { nameOf } from "@respool/model";

/** What an editor or a cautious person adds to a copy's name. */
const BACKUP = /(~|\.(bak|backup|old|orig|save))+$/;
const TEMPLATE = /(^|[._-])(example|sample|template|tmpl|dist|defaults?|schema)([._-]|$)/;
/** `.env.d.ts` and `.env.js` are code about the environment. */
const CODE = /\.([cm]?[jt]s|md)$/;

/** By the last two names of a path, in lower case. A file that is a secret only sometimes, as `.npmrc` or `*.pem`, is left to its content. */
const NAMES: [RegExp, string][] = [
  [/(\/\.env([._-][^/]*)?|\.env|\/\.dev\.vars)$/, "an environment file"],
  [/(\/(id_(rsa|dsa|ecdsa|ed25519)(_[\w-]+)?|master\.key)|\.ppk)$/, "a private key"],
  [/\.(p12|pfx|jks|keystore|kdbx)$/, "a key store"],
  [/\/([._]netrc|\.pgpass|\.git-credentials|\.htpasswd|\.pypirc|\.vault-token|\.s3cfg)$/, "a credentials file"],
  [/\/\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|csv|txt|xml))?$/, "a credentials file"],
  [/\/(client_secret|service[_-]?account)[^/]*\.json$/, "a credentials file"],
  [/\/(\.kube\/config|kubeconfig|\.docker\/config\.json)$/, "a credentials file"],
  [/\.tfstate$/, "Terraform's state"],
];

/** Whether a file's name says that it shows the form of secrets, and holds none. */
export function isTemplate(path: string): boolean {
  return TEMPLATE.test(nameOf(path).toLowerCase());
}

/** What kind of secret a file's name says it is, if any. */
export function secretByName(path: string): string | undefined {
  const name = `/${path.toLowerCase()}`.replace(BACKUP, "");
  const kind = NAMES.find(([pattern]) => pattern.test(name))?.[1];
  return kind && !isTemplate(path) && !CODE.test(name) ? kind : undefined;
}
