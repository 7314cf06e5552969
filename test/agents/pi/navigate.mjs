// Pi's RPC mode has no `/tree`. This extension's `/go <text>` goes to the newest message that holds the text, as that does.
export default function navigate(pi) {
  pi.registerCommand("go", {
    async handler(text, ctx) {
      const entries = ctx.sessionManager.getEntries();
      const { id } = entries.findLast(({ message }) => JSON.stringify(message ?? "").includes(text));
      const { cancelled } = await ctx.navigateTree(id);
      ctx.ui.notify(cancelled ? "Cancelled" : "Navigated");
    },
  });
}
