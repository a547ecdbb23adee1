/** An RE2 pattern that is searched for: it matches anywhere unless it anchors itself. */
export interface Pattern {
  source: string;
  ignoreCase?: boolean;
}
