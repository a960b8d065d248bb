const MASK = "[secret]";

// Anything shorter would be masked inside ordinary words, and so be given away.
const SHORTEST_SECRET = 4;

const URL_PASSWORD = /(:\/\/[^\s:/]*:)([^\s/]+)(?=@)/g;
const PASSWORD_PARAMETER = /(password=)([^\s&"']+)/gi;

/** The passwords in a URL, both as written and decoded. */
export function passwordsIn(url: string): string[] {
  return [...url.matchAll(URL_PASSWORD), ...url.matchAll(PASSWORD_PARAMETER)].flatMap(([, , password = ""]) => {
    try {
      return [password, decodeURIComponent(password)];
    } catch {
      return [password];
    }
  });
}

/** A function that masks `secrets`, and the password of any URL, in text. */
export function createScrubber(secrets: readonly string[]): (text: string) => string {
  const longestFirst = secrets.filter(({ length }) => length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  return (text) =>
    longestFirst
      .reduce((scrubbed, secret) => scrubbed.replaceAll(secret, MASK), text)
      .replaceAll(URL_PASSWORD, `$1${MASK}`)
      .replaceAll(PASSWORD_PARAMETER, `$1${MASK}`);
}
