// Otherwise it may ask the network for a newer version.
export default { experimental: { agentUpgrade: false } };
