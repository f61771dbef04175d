/** What is used of highlight.js 10, which every page of the book loads. */
declare const hljs: {
  registerLanguage(name: string, define: () => { case_insensitive: boolean; contains: object[] }): void;
  highlightBlock(block: Element): void;
};
