# Plays OpenKore's part for the real plugin: its hooks, its `reload`, and a character who earns EXP.
#   perl openkore.pl PLUGIN CONFIG
# A file called `event` beside the config makes something happen. Each reload is logged in `loaded`.
use strict;
use warnings;
use File::Basename qw(dirname);
use Time::HiRes qw(sleep time);

my ($plugin, $config_file) = @ARGV;
my $folder = dirname($config_file);
my %hooks;

BEGIN { $INC{"$_.pm"} = 1 for qw(Commands Globals Log Network Plugins Settings) }

package Globals {
	use Exporter 'import';
	our @EXPORT_OK = qw(%config $char $net $totalBaseExp);
	our (%config, $char, $net, $totalBaseExp);
	($char, $net, $totalBaseExp) = ({}, bless({state => 5}, 'Network'), 0);
}
package Log {
	use Exporter 'import';
	our @EXPORT_OK = qw(message error);
	sub message { print @_ }
	sub error { print STDERR @_ }
}
package Network {
	use constant IN_GAME => 5;
	sub getState { $_[0]{state} }
}
package Plugins {
	sub register { 1 }
	sub addHooks { push @{$hooks{$_->[0]}}, $_->[1] for @_ }
	sub callHook { $_->($_[0]) for @{$hooks{$_[0]}} }
}
package Settings {
	sub getConfigFilename { $config_file }
}
package Commands {
	sub run {
		my ($pattern) = $_[0] =~ /^reload (.*)/ or die "unknown command $_[0]";
		main::load() if $config_file =~ /$pattern/;
	}
}

sub read_in {
	open(my $file, '<', $_[0]) or return;
	for (<$file>) {
		if (/^!include\w* (\S+)/) { read_in("$folder/$1") }
		elsif (/^(\w+) (\S+)$/) { $Globals::config{$1} = $2 }
	}
}

sub load {
	Plugins::callHook('pre_load_config.txt');
	%Globals::config = ();
	read_in($config_file);
	Plugins::callHook('pos_load_config.txt');
	open(my $log, '>>', "$folder/loaded") or die $!;
	print $log "$Globals::config{followDistanceMax}\n";
}

my %events = (
	die => sub { $Globals::char->{dead} = 1; Plugins::callHook('self_died') for 1 .. 2 },
	respawn => sub { $Globals::char->{dead} = 0 },
	reset => sub { $Globals::totalBaseExp = 0 },
	disconnect => sub { $Globals::net->{state} = 1; Plugins::callHook('disconnected') },
	hang => sub { sleep 1000 },
);

require $plugin;
load();
for (my $last = time; ; sleep 0.01) {
	# The closer it follows, the more it earns.
	$Globals::totalBaseExp += 8000 / $Globals::config{followDistanceMax} * (time - $last);
	$last = time;
	if (open(my $event, '<', "$folder/event")) {
		unlink "$folder/event";
		$events{<$event>}->();
	}
	Plugins::callHook('mainLoop_post');
}
