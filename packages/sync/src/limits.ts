/** Our own frames stay under a megabyte or so. A stock client's single change may be larger. */
export const MAX_FRAME = 64 * 1024 * 1024;
