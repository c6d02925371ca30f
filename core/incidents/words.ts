/** Finding nothing proves nothing about who wrote a line. */
export const NO_SESSION = "No session on this machine matches. It may have been deleted, or never have been here.";
