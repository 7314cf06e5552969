/** Our own frames stay near a megabyte or two. A stock client's single change may be larger. */
export const MAX_FRAME = 64 * 1024 * 1024;
