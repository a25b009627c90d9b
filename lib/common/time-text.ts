/** Spells an ISO date or time in full, as UTC unless it has an offset. Pages and the API both read times so. */
export function fullIsoTime(text: string): string {
  const time = text
    .trim()
    .toUpperCase()
    .replace(/^(\S{10}) /, "$1T")
    // In a query string, an offset's plus sign arrives as a space.
    .replace(/ (\d\d:?\d\d)$/, "+$1")
    .replace(/([+-]\d\d)(\d\d)$/, "$1:$2")
    .replace(/^.{10}$/, "$&T00:00")
    .replace(/(T\d\d:\d\d)(?=$|[Z+-])/, "$1:00");
  return /(Z|[+-]\d\d:\d\d)$/.test(time) ? time : `${time}Z`;
}
