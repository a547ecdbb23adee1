/** The statuses for which nginx's `return` and `error_page` send a Location. */
export const REDIRECT_STATUSES: readonly number[] = [301, 302, 303, 307, 308];
