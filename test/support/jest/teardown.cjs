module.exports = () => Promise.all(globalThis.sharedServers.map((server) => server.close()));
